# Builds the engine's dependencies from their sources, for a platform that has no packages of them.
# COLLIDE_SOURCES holds a folder for each, under the name of its Debian source package. Their own
# build systems are not used, since those probe the platform by running programs on it.

# dependency(NAME FOLDER SOURCE...) makes a library of a folder's sources, which have no ".c" here.
function(dependency name folder)
  list(TRANSFORM ARGN REPLACE ".+" "${COLLIDE_SOURCES}/${folder}/\\0.c" OUTPUT_VARIABLE sources)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_EXTENSIONS ON)
  target_compile_options(${name} PRIVATE -w)
  target_include_directories(${name} SYSTEM PUBLIC ${COLLIDE_SOURCES}/${folder} ${configured})
endfunction()

set(configured ${PROJECT_BINARY_DIR}/dependencies)

dependency(source_protobuf_c protobuf-c protobuf-c/protobuf-c)
add_library(PkgConfig::PROTOBUF_C ALIAS source_protobuf_c)

set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 1)
set(json_have_atomic_builtins 1)
set(json_have_sync_builtins 0)
configure_file(${COLLIDE_SOURCES}/jansson/src/jansson_config.h.in ${configured}/jansson_config.h)
file(CONFIGURE OUTPUT ${configured}/jansson_private_config.h
     CONTENT "#define HAVE_STDINT_H 1\n#define HAVE_ATOMIC_BUILTINS 1\n")
dependency(source_jansson jansson/src dump error hashtable hashtable_seed load memory pack_unpack
           strbuffer strconv utf value)
target_compile_definitions(source_jansson PRIVATE HAVE_CONFIG_H)
add_library(PkgConfig::JANSSON ALIAS source_jansson)

dependency(source_zlib zlib adler32 crc32 deflate inffast inflate inftrees trees zutil)

# libpng is half the size with only the features that the engine uses.
set(png_features
    READ SEQUENTIAL_READ READ_TRANSFORMS READ_INTERLACING READ_16BIT 16BIT READ_EXPAND READ_FILLER
    READ_GRAY_TO_RGB READ_STRIP_16_TO_8 READ_ANCILLARY_CHUNKS READ_tRNS tRNS READ_INT_FUNCTIONS
    READ_CHECK_FOR_INVALID_INDEX CHECK_FOR_INVALID_INDEX UNKNOWN_CHUNKS
    SET_UNKNOWN_CHUNKS HANDLE_AS_UNKNOWN WRITE WRITE_INT_FUNCTIONS WRITE_FLUSH
    WRITE_FILTER WRITE_OPTIMIZE_CMF
    WRITE_CUSTOMIZE_COMPRESSION BENIGN_ERRORS BENIGN_READ_ERRORS ERROR_TEXT WARNINGS EASY_ACCESS
    IO_STATE SETJMP USER_MEM USER_LIMITS SET_USER_LIMITS FIXED_POINT POINTER_INDEXING MNG_FEATURES)
file(READ ${COLLIDE_SOURCES}/libpng1.6/scripts/pnglibconf.h.prebuilt settings)
string(REGEX REPLACE "#define PNG_[A-Za-z0-9_]+_SUPPORTED\n" "" settings "${settings}")
list(TRANSFORM png_features REPLACE ".+" "#define PNG_\\0_SUPPORTED\n")
string(JOIN "" settings ${png_features} "${settings}")
file(CONFIGURE OUTPUT ${configured}/pnglibconf.h CONTENT "${settings}")
dependency(source_png libpng1.6 png pngerror pngget pngmem pngread pngrio pngrtran
           pngrutil pngset pngtrans pngwio pngwrite pngwtran pngwutil)
target_compile_definitions(source_png PRIVATE PNG_ARM_NEON_OPT=0)
target_link_libraries(source_png PRIVATE source_zlib)
add_library(PNG::PNG ALIAS source_png)
