add_executable(conformance_c adapter.c calls.c)
set_target_properties(conformance_c PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                               ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(conformance_c PRIVATE collide::collide)
collide_conformance(c)
