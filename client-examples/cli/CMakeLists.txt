add_subdirectory(import)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(collide ${sources})
target_compile_definitions(collide PRIVATE COLLIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(collide PRIVATE collide_base collide_client collide_codec collide_import)
