add_compile_definitions(COLLIDED="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/collided"
                        SCENES="${PROJECT_SOURCE_DIR}/client-examples/scenes")
add_library(collide_client_fixture STATIC fixture.c)
target_link_libraries(collide_client_fixture PUBLIC collide_client collide_codec collide_test_main)
collide_c_tests(collide_client_fixture)
target_link_options(client_c_served_test PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup)
target_include_directories(client_c_response_test PRIVATE ${PROJECT_SOURCE_DIR}/client-examples/c/src)
collide_python_tests()

add_executable(client_pipe pipe.c)
set_target_properties(client_pipe PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(client_pipe PRIVATE collide::collide)
