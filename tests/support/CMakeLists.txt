file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(collide_test_support STATIC ${sources})
target_include_directories(collide_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(collide_test_support PUBLIC collide_engine_private)

add_library(collide_test_main STATIC main.c)
target_link_libraries(collide_test_main PUBLIC collide_test_support PkgConfig::CHECK)
# check's own macros are not ISO C.
target_compile_options(collide_test_main PUBLIC -Wno-pedantic -Wno-format-extra-args)
