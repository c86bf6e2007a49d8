# These need what `./run test-extended` installs and builds: the npm package, and Chromium.
collide_python_tests()
set_tests_properties(wasm/test_wasm PROPERTIES LABELS extended)
