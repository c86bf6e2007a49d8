collide_python_tests()
set_tests_properties(balancer/test_balancer PROPERTIES LABELS extended)
