collide_c_tests(collide_tool)
collide_python_tests()
