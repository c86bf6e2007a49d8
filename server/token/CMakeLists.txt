pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET GLOBAL nettle)

add_library(collide_token STATIC token_list.c world_token.c)
target_include_directories(collide_token PUBLIC ..)
target_link_libraries(collide_token PUBLIC collide_engine_private PkgConfig::NETTLE)
