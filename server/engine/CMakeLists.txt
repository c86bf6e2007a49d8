include(exports.cmake)

# For the project's own libraries and programs. Its private names are plain, such as `sort`.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(collide_engine_core STATIC ${sources})
set_target_properties(collide_engine_core PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                     C_VISIBILITY_PRESET hidden)
target_include_directories(collide_engine_core PUBLIC include PRIVATE .)
target_compile_definitions(collide_engine_core PRIVATE COLLIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(collide_engine_core PRIVATE collide_codec PNG::PNG m)
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # On Windows, gcc spills AVX registers as if the stack were aligned for them (its bug 54412).
  target_compile_options(collide_engine_core PRIVATE -Wa,-muse-unaligned-vector-move)
endif()

# The same with its private headers.
add_library(collide_engine_private INTERFACE)
target_include_directories(collide_engine_private INTERFACE .)
target_compile_definitions(collide_engine_private INTERFACE COLLIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(collide_engine_private INTERFACE collide_engine_core collide_codec m)

# For games, two libraries that show no name but those of collide/engine.h.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "wasm32")
  set_target_properties(collide_engine_core PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  add_library(collide_engine ALIAS collide_engine_core) # a module lists its own exports
  return()
endif()

add_library(collide_engine_shared SHARED $<TARGET_OBJECTS:collide_engine_core>)
set_target_properties(
  collide_engine_shared
  PROPERTIES OUTPUT_NAME collide_engine
             SOVERSION 1
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(collide_engine_shared INTERFACE include)
target_link_libraries(collide_engine_shared PRIVATE collide_codec PNG::PNG m)
export_only(collide_engine_shared "collide_engine_*")
if(APPLE)
  # All else is hidden as it is compiled. collide_proto cannot be, since libcollide exports it.
  target_sources(collide_engine_shared PRIVATE ${PROJECT_BINARY_DIR}/proto/collide/v1/collide.pb-c.c)
  set_target_properties(collide_engine_shared PROPERTIES C_VISIBILITY_PRESET hidden)
elseif(WIN32)
  file(READ include/collide/engine.h header)
  string(REGEX MATCHALL "collide_engine_[a-z_]+" functions "${header}")
  list(REMOVE_DUPLICATES functions)
  list(JOIN functions "\n" functions)
  file(CONFIGURE OUTPUT engine.def CONTENT "EXPORTS\n${functions}\n")
  target_sources(collide_engine_shared PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/engine.def)
  set_target_properties(collide_engine_shared PROPERTIES PREFIX "")
  target_link_options(collide_engine_shared PRIVATE -static-libgcc)
endif()

if(WIN32 OR APPLE)
  add_library(collide_engine ALIAS collide_engine_shared)
  return()
endif()

# An archive hides nothing, so the engine becomes one object, whose other names are made local.
# Those with two underscores in front are the compiler's.
add_custom_command(
  OUTPUT engine.o
  COMMAND ${CMAKE_LINKER} -r -o engine.o $<TARGET_OBJECTS:collide_engine_core>
          $<TARGET_FILE:collide_codec> $<TARGET_FILE:collide_proto>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=collide_engine_*
          --keep-global-symbol=__* engine.o
  DEPENDS collide_engine_core collide_codec collide_proto
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(collide_engine STATIC engine.o)
set_target_properties(collide_engine PROPERTIES LINKER_LANGUAGE C)
target_include_directories(collide_engine INTERFACE include)
target_link_libraries(collide_engine PRIVATE PkgConfig::PROTOBUF_C PkgConfig::JANSSON PNG::PNG m)
