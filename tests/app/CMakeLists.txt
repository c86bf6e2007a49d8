collide_c_tests(collide_app)
collide_python_tests()
