collide_c_tests(collide_test_caller)
collide_python_tests()

target_link_options(recording_allocation_test PRIVATE LINKER:--wrap=malloc)
set_tests_properties(recording/test_faults PROPERTIES LABELS threads)
