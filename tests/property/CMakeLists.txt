collide_c_tests(collide_query)
collide_python_tests()
