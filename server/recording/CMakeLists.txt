pkg_check_modules(RECORDING_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libzstd zlib)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/collide/v1/recording.pb-c)
set(proto ${PROJECT_SOURCE_DIR}/proto)
add_custom_command(
  OUTPUT ${generated}.c ${generated}.h
  COMMAND ${PROTOC_C} -I${proto} --c_out=${CMAKE_CURRENT_BINARY_DIR} collide/v1/recording.proto
  DEPENDS ${proto}/collide/v1/recording.proto)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(collide_recording STATIC ${sources} ${generated}.c)
target_include_directories(collide_recording PUBLIC ..)
target_include_directories(collide_recording SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(collide_recording PUBLIC collide_engine_private PkgConfig::RECORDING_LIBRARIES)
