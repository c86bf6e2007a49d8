# It sees the public header and nothing else of the project.
add_executable(engine_pipe pipe.c)
set_target_properties(engine_pipe PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(engine_pipe PRIVATE collide_engine)
