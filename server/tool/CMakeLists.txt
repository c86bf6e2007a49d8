add_subdirectory(import)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(collide_tool STATIC ${sources})
target_include_directories(collide_tool INTERFACE .)
target_link_libraries(collide_tool PUBLIC collide_client collide_import collide_recording collide_token)

add_executable(collide main.c)
target_link_libraries(collide PRIVATE collide_tool)
