# Makes the suite a test of the library whose adapter is in adapters/NAME. Further arguments are
# that test's properties.
function(collide_conformance name)
  add_test(NAME conformance/${name}
           COMMAND ${COLLIDE_PYTHON} ${PROJECT_SOURCE_DIR}/tests/conformance/run.py ${name})
  set_tests_properties(conformance/${name} PROPERTIES ENVIRONMENT
                                                      COLLIDE_BUILD=${PROJECT_BINARY_DIR} ${ARGN})
endfunction()

collide_python_tests()

file(GLOB adapters CONFIGURE_DEPENDS adapters/*/CMakeLists.txt)
foreach(adapter ${adapters})
  cmake_path(GET adapter PARENT_PATH adapter)
  add_subdirectory(${adapter})
endforeach()
