collide_c_tests(collide_daemon)
set_tests_properties(pool/pool_test PROPERTIES LABELS threads)
