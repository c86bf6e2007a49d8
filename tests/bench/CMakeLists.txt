include(CheckLanguage)
check_language(CXX)
find_library(BOX2D box2d)
find_library(CHIPMUNK chipmunk)
collide_tests_need(CMAKE_CXX_COMPILER "a C++ compiler")
collide_tests_need(BOX2D "Box2D 2.4")
collide_tests_need(CHIPMUNK Chipmunk)
enable_language(CXX)

add_library(collide_bench_peers STATIC bench.c engine.c process.c race.c scene.c peers/box2d.cpp
                                       peers/box2d3.c peers/chipmunk.c peers/echo.c)
target_include_directories(collide_bench_peers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(collide_bench_peers PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_definitions(
  collide_bench_peers PUBLIC BINARY_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                             SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" PYTHON="${COLLIDE_PYTHON}")
target_link_libraries(collide_bench_peers PUBLIC collide_test_support ${BOX2D} ${CHIPMUNK}
                                                 PkgConfig::UV)
# Much of each peer is in its headers, which are built as a game's release would build them.
include(CheckCCompilerFlag)
check_c_compiler_flag(-march=native HAVE_MARCH_NATIVE)
set(at_its_best -DNDEBUG -ffp-contract=fast $<$<BOOL:${HAVE_MARCH_NATIVE}>:-march=native>)
set_source_files_properties(peers/box2d.cpp peers/box2d3.c peers/chipmunk.c rows/tiles.c
                            PROPERTIES COMPILE_OPTIONS "${at_its_best}")

set(COLLIDE_BOX2D3 "" CACHE PATH "A checkout of Box2D 3.1, for the benchmark to race")
if(COLLIDE_BOX2D3)
  if(NOT EXISTS ${COLLIDE_BOX2D3}/include/box2d/collision.h)
    message(FATAL_ERROR "${COLLIDE_BOX2D3} is no checkout of Box2D 3.1")
  endif()
  # Its geometry is optimised at link time together with the code that drives it.
  set(geometry aabb.c core.c distance.c dynamic_tree.c geometry.c hull.c manifold.c
               math_functions.c timer.c)
  list(TRANSFORM geometry PREPEND ${COLLIDE_BOX2D3}/src/)
  target_sources(collide_bench_peers PRIVATE ${geometry})
  set_source_files_properties(
    ${geometry} peers/box2d3.c
    PROPERTIES COMPILE_OPTIONS "${at_its_best};-flto;-w" COMPILE_DEFINITIONS WITH_BOX2D3
               INCLUDE_DIRECTORIES ${COLLIDE_BOX2D3}/include)
  target_link_options(collide_bench_peers INTERFACE -flto)
endif()
collide_c_tests(collide_bench_peers)

file(GLOB rows CONFIGURE_DEPENDS rows/*.c)
add_executable(bench battle.c game.c link.c main.c match.c product.c report.c rooms.c ${rows})
target_link_libraries(bench PRIVATE collide_bench_peers collide_client collide_daemon collide_codec
                                    PkgConfig::JANSSON)

add_executable(bench-client EXCLUDE_FROM_ALL clients/c.c)
target_link_libraries(bench-client PRIVATE collide_client)
add_dependencies(bench bench-client collided collide_python)
collide_python_tests()
