collide_python_tests()
# It makes a certificate with openssl.
set_tests_properties(python/test_tls PROPERTIES LABELS extended)
set_tests_properties(python/test_chaos PROPERTIES LABELS extended)
