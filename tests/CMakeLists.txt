# Leaves out the rest of the calling folder unless the variable `found` is true. With
# COLLIDE_TESTS=ON that is an error instead, so that a run of the tests never skips any.
macro(collide_tests_need found what)
  if(NOT ${found})
    if(NOT COLLIDE_TESTS STREQUAL "AUTO")
      message(FATAL_ERROR "${CMAKE_CURRENT_SOURCE_DIR} needs ${what}")
    endif()
    message(STATUS "Leaving out ${CMAKE_CURRENT_SOURCE_DIR}, which needs ${what}")
    return()
  endif()
endmacro()

pkg_check_modules(CHECK IMPORTED_TARGET GLOBAL check)
collide_tests_need(CHECK_FOUND check)

# Debian's Python modules (protobuf, pygame) belong to its own interpreter.
find_program(COLLIDE_PYTHON python3 HINTS /usr/bin)
collide_tests_need(COLLIDE_PYTHON python3)

# Makes each *_test.c of the calling folder a test program, linked with the given libraries.
function(collide_c_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *_test.c)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(${folder}_${name} ${source})
    set_target_properties(${folder}_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                       ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(${folder}_${name} PRIVATE collide_test_main ${ARGN})
    add_test(NAME ${folder}/${name} COMMAND ${folder}_${name})
  endforeach()
endfunction()

# Makes each test_*.py of the calling folder a test that pytest runs against this build.
function(collide_python_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS test_*.py)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_test(NAME ${folder}/${name}
             COMMAND ${COLLIDE_PYTHON} -B -m pytest -q -p no:cacheprovider ${source}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${folder}/${name} PROPERTIES ENVIRONMENT
                                                      COLLIDE_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
