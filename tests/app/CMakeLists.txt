collide_c_tests(collide_daemon)
collide_python_tests()
