if(NOT CMAKE_C_COMPILER_VERSION MATCHES "^14\\.")
  message(WARNING "longjmp.c is written for clang 14, and may not link with this one")
endif()
find_program(WASM_OPT wasm-opt REQUIRED)

# Players download this, so what no tick runs is compiled for size.
foreach(library source_png source_zlib)
  target_compile_options(${library} PRIVATE -Oz)
endforeach()
target_compile_definitions(source_zlib PRIVATE Z_TESTN=1 Z_TESTW=4) # the least tables for its CRC
set(engine ${PROJECT_SOURCE_DIR}/server/engine)
file(GLOB drawing ${engine}/image/*.c)
list(FILTER drawing EXCLUDE REGEX "png_mask")
set_source_files_properties(${drawing} DIRECTORY ${engine} PROPERTIES COMPILE_OPTIONS -Oz)

add_executable(engine_linked module.c longjmp.c)
# The usual printf refuses a long double on stderr, and so would need files.
target_link_libraries(engine_linked PRIVATE collide_engine collide_codec c-printscan-long-double)
# With the stack below all else, an overflow traps instead of overwriting data. -O0 keeps clang from
# running wasm-opt by itself.
target_link_options(engine_linked PRIVATE -mexec-model=reactor -O0
                    LINKER:--stack-first,-z,stack-size=1048576)

set(module ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/engine.wasm)
add_custom_command(
  OUTPUT ${module}
  COMMAND ${WASM_OPT} -O2 --strip-debug --strip-producers $<TARGET_FILE:engine_linked> -o ${module}
  DEPENDS engine_linked)
add_custom_target(engine_wasm DEPENDS ${module})
