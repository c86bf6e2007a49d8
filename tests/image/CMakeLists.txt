collide_c_tests(collide_image)
collide_python_tests()
