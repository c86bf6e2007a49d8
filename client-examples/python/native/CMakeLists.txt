# The library that collide/local.py loads. setup.py builds this folder as a project of its own.
if(NOT TARGET collide_engine_core)
  cmake_minimum_required(VERSION 3.22)
  project(collide_python LANGUAGES C)
  set(COLLIDE_ENGINE_ONLY ON)
  add_subdirectory(${COLLIDE_ROOT} engine EXCLUDE_FROM_ALL)
endif()

add_library(collide_python_engine MODULE host.c)
set_target_properties(
  collide_python_engine PROPERTIES PREFIX "" OUTPUT_NAME libengine SUFFIX .so
                                   LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/collide)
target_link_libraries(collide_python_engine PRIVATE collide_engine_core)
export_only(collide_python_engine "collide_host_*")
