# Makes python/ in the build folder, so that PYTHONPATH=build/python runs the library in place.
find_program(PROTOC protoc)
if(NOT PROTOC)
  return()
endif()

set(root ${PROJECT_BINARY_DIR}/python)
file(GLOB links ${root}/collide/*.py)
file(REMOVE ${links} ${root}/collide/py.typed) # a module may have been renamed
file(MAKE_DIRECTORY ${root}/collide/v1)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src src/*.py
     src/*.typed)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/src/${source} ${root}/${source} SYMBOLIC)
endforeach()

# protoc writes type stubs from version 3.20. The library runs without them.
execute_process(COMMAND ${PROTOC} --help OUTPUT_VARIABLE help)
if(help MATCHES "--pyi_out")
  set(stubs --pyi_out=${root})
endif()

add_custom_command(
  OUTPUT ${root}/collide/v1/collide_pb2.py
  COMMAND ${PROTOC} -I${PROJECT_SOURCE_DIR}/proto --python_out=${root} ${stubs}
          collide/v1/collide.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/proto/collide/v1/collide.proto)
add_custom_target(collide_python ALL DEPENDS ${root}/collide/v1/collide_pb2.py)

add_subdirectory(native)
add_dependencies(collide_python collide_python_engine)
