# export_only(TARGET PATTERN) hides every name of a shared library but those that match, such as
# "collide_*". Only linkers of ELF take patterns.
function(export_only target pattern)
  if(NOT APPLE AND NOT WIN32)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  endif()
endfunction()
