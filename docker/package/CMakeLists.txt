# What `cmake --install` puts down besides the client library, and the Debian packages.

foreach(program collided collide)
  add_custom_command(
    OUTPUT ${program}.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=${CMAKE_CURRENT_SOURCE_DIR}/${program}.1.in -DOUTPUT=${program}.1 -P
            ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
    DEPENDS ${program} ${program}.1.in manual.cmake
    VERBATIM)
  install(TARGETS ${program} COMPONENT server)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
          COMPONENT server)
endforeach()
add_custom_target(installable ALL DEPENDS collided.1 collide.1 collide_shared)

install(FILES collided.service DESTINATION lib/systemd/system COMPONENT server)
install(DIRECTORY ../../client-examples/scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/collide
        COMPONENT server)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The collide maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "2D collision queries as a service")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME collide)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, collided, and its command line tool, collide.")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/postinst
                                              ${CMAKE_CURRENT_SOURCE_DIR}/prerm)

set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME libcollide-dev)
set(CPACK_DEBIAN_CLIENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The C client library and its headers.")
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS libprotobuf-c-dev)
include(CPack)
