add_compile_definitions(COLLIDED="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/collided"
                        SCENES="${PROJECT_SOURCE_DIR}/client-examples/scenes")
add_library(collide_client_fixture STATIC fixture.c)
target_link_libraries(collide_client_fixture PUBLIC collide_client collide_codec collide_test_main)
collide_c_tests(collide_client_fixture)
collide_python_tests()
