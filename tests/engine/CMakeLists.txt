collide_c_tests(collide_engine_private)
collide_python_tests()
add_subdirectory(pipe)
