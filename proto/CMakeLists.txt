# From protobuf-c 1.5 there may be no protoc-c. protoc takes the same flags, and runs protoc-gen-c.
find_program(PROTOC_C NAMES protoc-c protoc REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/collide/v1/collide.pb-c)
add_custom_command(
  OUTPUT ${generated}.c ${generated}.h
  COMMAND ${PROTOC_C} -I${CMAKE_CURRENT_SOURCE_DIR} --c_out=${CMAKE_CURRENT_BINARY_DIR}
          collide/v1/collide.proto
  DEPENDS collide/v1/collide.proto)

include(generate.cmake)
generate_from_proto()

add_library(collide_proto STATIC ${generated}.c)
set_target_properties(collide_proto PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(collide_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(collide_proto PUBLIC PkgConfig::PROTOBUF_C)

file(GLOB sources CONFIGURE_DEPENDS codec/*.c)
add_library(collide_codec STATIC ${sources})
set_target_properties(collide_codec PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(collide_codec PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(collide_codec PUBLIC collide_proto PRIVATE PkgConfig::JANSSON m)
