add_subdirectory(import)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(collide ${sources})
target_link_libraries(collide PRIVATE collide_client collide_import)
