# Each NAME_fuzz.c is a target. With COLLIDE_FUZZ it is a fuzzer (see `run` in this folder).
# Otherwise, if it has inputs in seeds/NAME/, it is a test that plays them once.

# They are static, so a target takes only what it calls.
set(libraries collide_test_caller collide_daemon collide_import)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${sources})
  cmake_path(GET source STEM target)
  string(REGEX REPLACE "_fuzz$" "" name ${target})
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
  if(COLLIDE_FUZZ)
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${target})
  elseif(seeds)
    add_executable(${target} ${source} replay.c)
    add_test(NAME fuzz/${name} COMMAND ${target} ${seeds})
  else()
    # Not built, but there for the linters and for playing a fuzzer's finding under a debugger.
    add_executable(${target} EXCLUDE_FROM_ALL ${source} replay.c)
  endif()
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${target} PRIVATE ${libraries})
endforeach()
