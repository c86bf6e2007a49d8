collide_python_tests()
# It builds the engine three times.
set_tests_properties(deploy/test_first_try PROPERTIES LABELS extended TIMEOUT 900)
