find_package(Threads REQUIRED)

add_library(collide_world_model STATIC model.c judge.c)
target_link_libraries(collide_world_model PUBLIC collide_test_main)
collide_c_tests(collide_world_model Threads::Threads)

# The test fails each allocation in turn, and counts them.
target_link_options(world_world_test PRIVATE -Wl,--wrap=malloc)
