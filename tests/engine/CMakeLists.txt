collide_c_tests(collide_engine_private)
collide_python_tests()
set_tests_properties(engine/test_embedding PROPERTIES LABELS extended) # it builds the engine anew
add_subdirectory(pipe)
