collide_python_tests()
set_tests_properties(recording/test_faults PROPERTIES LABELS threads)
