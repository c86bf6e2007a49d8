collide_python_tests()
