find_package(Threads REQUIRED)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
find_library(HTTP_PARSER http_parser REQUIRED)
find_library(WSLAY wslay REQUIRED)

file(GLOB page CONFIGURE_DEPENDS inspector/page/*.html inspector/page/*.css inspector/page/*.js
     inspector/page/*.svg)
list(APPEND page ${PROJECT_BINARY_DIR}/proto/generated/schema.js)
add_custom_command(
  OUTPUT inspector/files.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=inspector/files.inc -P
          ${CMAKE_CURRENT_SOURCE_DIR}/inspector/embed.cmake
  DEPENDS ${page} inspector/embed.cmake
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(collide_daemon STATIC ${sources} inspector/files.inc)
target_include_directories(collide_daemon PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/inspector)
target_link_libraries(collide_daemon PUBLIC collide_recording collide_token PkgConfig::UV Threads::Threads
                      PRIVATE ${HTTP_PARSER} ${WSLAY})

add_executable(collided app/main.c)
target_link_libraries(collided PRIVATE collide_daemon)
