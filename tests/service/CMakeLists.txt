add_library(collide_test_caller STATIC caller.c invent.c sequence.c)
target_include_directories(collide_test_caller PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(collide_test_caller PUBLIC collide_daemon)

collide_c_tests(collide_test_caller)
collide_python_tests()

target_link_options(service_allocation_test PRIVATE LINKER:--wrap=malloc)
set_tests_properties(service/race_test service/test_leases PROPERTIES LABELS threads)
set_tests_properties(service/test_piles PROPERTIES LABELS extended)
