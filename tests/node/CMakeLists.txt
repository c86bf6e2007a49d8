# These need what `./run test-extended` installs: npm's packages, the built library and Chromium.
foreach(name library recovery copies local wire package arena arena-rules arena-browser)
  add_test(NAME node/${name} COMMAND node --test ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
  set_tests_properties(
    node/${name} PROPERTIES LABELS extended TIMEOUT 300 ENVIRONMENT
                            "COLLIDE_BUILD=${PROJECT_BINARY_DIR};ARENA_PYTHON=${COLLIDE_PYTHON}")
endforeach()
