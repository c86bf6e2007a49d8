file(GLOB sources CONFIGURE_DEPENDS src/*.c)

# For the project's own programs, which then need no file beside them.
add_library(collide_client STATIC ${sources})
set_target_properties(collide_client PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(collide_client PUBLIC include)
target_link_libraries(collide_client PUBLIC collide_proto PRIVATE collide_engine_core collide_codec m)

# For games: libcollide.so, which exports nothing but collide_*.
# Programs lay out the messages' structs themselves, so SOVERSION rises whenever one has grown.
add_library(collide_shared SHARED $<TARGET_OBJECTS:collide_client>)
add_library(collide::collide ALIAS collide_shared)
set_target_properties(
  collide_shared
  PROPERTIES OUTPUT_NAME collide
             EXPORT_NAME collide
             SOVERSION 0.2
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
export_only(collide_shared "collide_*")
target_include_directories(
  collide_shared SYSTEM INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/proto>)
target_link_libraries(collide_shared PUBLIC PkgConfig::PROTOBUF_C
                      PRIVATE collide_engine_core collide_codec m)
if(COLLIDE_SOURCES)
  return() # the installed files would name a protobuf-c that is not installed
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(collide-config-version.cmake COMPATIBILITY SameMinorVersion)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkg_config_to_prefix)
configure_file(package/collide.pc.in collide.pc @ONLY)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/collide)
install(TARGETS collide_shared EXPORT collide-targets LIBRARY COMPONENT client
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS collide_engine_shared LIBRARY COMPONENT client)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/server/engine/include/collide TYPE INCLUDE COMPONENT client)
add_dependencies(collide_shared collide_engine_shared) # so that this one target is all there is to install
install(EXPORT collide-targets NAMESPACE collide:: DESTINATION ${package_folder} COMPONENT client)
install(FILES package/collide-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/collide-config-version.cmake
        DESTINATION ${package_folder} COMPONENT client)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/collide.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT client)
install(DIRECTORY include/collide TYPE INCLUDE COMPONENT client)
install(FILES ${PROJECT_BINARY_DIR}/proto/collide/messages.h ${PROJECT_BINARY_DIR}/proto/collide/queries.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/collide COMPONENT client)
install(FILES ${PROJECT_BINARY_DIR}/proto/collide/v1/collide.pb-c.h
              ${PROJECT_SOURCE_DIR}/proto/collide/v1/collide.proto
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/collide/v1 COMPONENT client)
