cmake_minimum_required(VERSION 3.22)
project(collide VERSION 0.1.0 DESCRIPTION "A 2D collision query server" LANGUAGES C)

set(COLLIDE_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO for those that can be built")
option(COLLIDE_ENGINE_ONLY "Build the engine alone, without what the daemon and the tool need")
set(COLLIDE_SOURCES "" CACHE PATH "Build the engine's dependencies from the sources in this folder")
set(COLLIDE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
# A warning that only another compiler gives is no reason to stop a user's build.
string(REGEX MATCH "^(GNU 12|Clang 14)\\." tested "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
string(COMPARE NOTEQUAL "${tested}" "" tested)
option(COLLIDE_WERROR "Treat warnings as errors" ${tested})
option(COLLIDE_FUZZ "Build tests/fuzz with libFuzzer, ASan and UBSan; needs clang")
if(COLLIDE_FUZZ)
  set(COLLIDE_SANITIZE address,undefined,fuzzer-no-link)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
# Assertions stay on in every build: a referee must stop rather than give a wrong verdict.
# This follows the build type's flags and the user's on the command line, and so overrides them.
add_compile_options(-UNDEBUG)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla $<$<BOOL:${COLLIDE_WERROR}>:-Werror>
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wstrict-prototypes;-Wmissing-prototypes>"
  # A fused multiply-add rounds differently, and answers must be the same bytes on every CPU.
  -ffp-contract=off -fno-math-errno)
if(COLLIDE_SANITIZE)
  add_compile_options(-fsanitize=${COLLIDE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${COLLIDE_SANITIZE})
endif()

include(GNUInstallDirs)
if(COLLIDE_SOURCES)
  include(server/engine/dependencies.cmake)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
  pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
  find_package(PNG REQUIRED)
endif()

add_subdirectory(proto)
if(COLLIDE_ENGINE_ONLY)
  add_subdirectory(server/engine)
  add_subdirectory(tests/engine/pipe EXCLUDE_FROM_ALL)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "wasm32")
    add_subdirectory(server/wasm)
  endif()
  return()
endif()
add_subdirectory(server)
add_subdirectory(client-examples)
add_subdirectory(docker/package)
if(COLLIDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
