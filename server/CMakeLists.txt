# Makes the folder `name` the library collide_<name>, which may use the libraries that follow.
function(collide_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(NOT sources)
    add_library(collide_${name} INTERFACE)
    target_link_libraries(collide_${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(collide_${name} STATIC ${sources})
  target_include_directories(collide_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(collide_${name} PUBLIC ${ARGN})
endfunction()

find_package(PNG REQUIRED)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)

# The engine: libc and libm only.
collide_layer(base m)
collide_layer(geom collide_base)
collide_layer(index collide_geom)
collide_layer(shape collide_geom)
collide_layer(pair collide_shape)
collide_layer(world collide_index collide_pair)
collide_layer(query collide_world)

collide_layer(image collide_query PNG::PNG)

collide_layer(inspector collide_base)
file(GLOB page CONFIGURE_DEPENDS inspector/page/*.html inspector/page/*.css inspector/page/*.js
     inspector/page/*.svg)
add_custom_command(
  OUTPUT inspector/files.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=inspector/files.inc -P
          ${CMAKE_CURRENT_SOURCE_DIR}/inspector/embed.cmake
  DEPENDS ${page} inspector/embed.cmake
  VERBATIM)
target_sources(collide_inspector PRIVATE inspector/files.inc)
target_include_directories(collide_inspector PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/inspector)

find_package(Threads REQUIRED)
collide_layer(service collide_image collide_codec Threads::Threads)
target_compile_definitions(collide_service PUBLIC COLLIDE_VERSION="${PROJECT_VERSION}")

collide_layer(pool collide_base PkgConfig::UV)

find_library(HTTP_PARSER http_parser REQUIRED)
find_library(WSLAY wslay REQUIRED)
pkg_check_modules(MD REQUIRED IMPORTED_TARGET GLOBAL libmd)
collide_layer(net collide_inspector collide_pool collide_service ${HTTP_PARSER} ${WSLAY}
              PkgConfig::MD)

collide_layer(app collide_net)
add_executable(collided app/main.c)
target_link_libraries(collided PRIVATE collide_app)
