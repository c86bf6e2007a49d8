collide_python_tests()
set_tests_properties(net/test_stream net/test_faults net/test_websocket net/test_tokens
                     PROPERTIES LABELS threads)
set_tests_properties(net/test_slow PROPERTIES LABELS extended)
