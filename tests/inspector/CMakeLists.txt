# Needs Node.js, Chromium, and `npm ci --prefix .ci`.
add_test(NAME inspector/browser COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/inspector.test.mjs)
set_tests_properties(inspector/browser PROPERTIES LABELS extended ENVIRONMENT
                                                  COLLIDE_BUILD=${PROJECT_BINARY_DIR})
