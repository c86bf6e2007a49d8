pkg_check_modules(IMPORT_LIBRARIES REQUIRED IMPORTED_TARGET expat jansson zlib libzstd)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(collide_import STATIC ${sources})
target_include_directories(collide_import PUBLIC ..)
target_link_libraries(collide_import PUBLIC collide_engine_private
                      PRIVATE PkgConfig::IMPORT_LIBRARIES)
