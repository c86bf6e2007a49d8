file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(collide_engine STATIC ${sources})
target_include_directories(collide_engine PUBLIC include PRIVATE .)
target_compile_definitions(collide_engine PRIVATE COLLIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(collide_engine PRIVATE collide_codec PNG::PNG m)

# The same with its private headers, for the project's own programs and tests.
add_library(collide_engine_private INTERFACE)
target_include_directories(collide_engine_private INTERFACE .)
target_compile_definitions(collide_engine_private INTERFACE COLLIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(collide_engine_private INTERFACE collide_engine collide_codec m)
