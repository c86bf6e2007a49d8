collide_c_tests(collide_codec PkgConfig::JANSSON)
collide_python_tests()

add_executable(codec_transcode transcode.c)
set_target_properties(codec_transcode PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                 ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(codec_transcode PRIVATE collide_codec)
