include(CheckLanguage)
check_language(CXX)
find_library(BOX2D box2d)
find_library(CHIPMUNK chipmunk)
collide_tests_need(CMAKE_CXX_COMPILER "a C++ compiler")
collide_tests_need(BOX2D "Box2D 2.4")
collide_tests_need(CHIPMUNK Chipmunk)
enable_language(CXX)

add_library(collide_bench_peers STATIC bench.c engine.c process.c race.c scene.c peers/box2d.cpp
                                       peers/chipmunk.c peers/echo.c)
target_include_directories(collide_bench_peers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(collide_bench_peers PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_definitions(
  collide_bench_peers PUBLIC BINARY_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                             SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" PYTHON="${COLLIDE_PYTHON}")
target_link_libraries(collide_bench_peers PUBLIC collide_test_support ${BOX2D} ${CHIPMUNK}
                                                 PkgConfig::UV)
# Much of each peer is in its headers, which are built as a game's release would build them.
set_source_files_properties(peers/box2d.cpp peers/chipmunk.c PROPERTIES COMPILE_OPTIONS -DNDEBUG)
collide_c_tests(collide_bench_peers)

file(GLOB rows CONFIGURE_DEPENDS rows/*.c)
add_executable(bench battle.c game.c link.c main.c match.c product.c report.c rooms.c ${rows})
target_link_libraries(bench PRIVATE collide_bench_peers collide_client collide_daemon collide_codec
                                    PkgConfig::JANSSON)

add_executable(bench-client EXCLUDE_FROM_ALL clients/c.c)
target_link_libraries(bench-client PRIVATE collide_client)
add_dependencies(bench bench-client collided collide_python)
collide_python_tests()
