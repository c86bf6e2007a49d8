# Compiles for WebAssembly with Debian's clang, lld, wasi-libc and libclang-rt-dev-wasm32.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(COLLIDE_ENGINE_ONLY ON CACHE BOOL "")

# What wasi-libc lacks.
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR}/include)

# Browsers have had all these features since 2021. libpng's longjmp becomes an exception.
string(JOIN " " CMAKE_C_FLAGS_INIT -mbulk-memory -mnontrapping-fptoint -msign-ext
       -mexception-handling "-mllvm -wasm-enable-sjlj" -ftls-model=local-exec
       -Wno-unused-command-line-argument)
set(CMAKE_C_FLAGS_RELEASE -O2 CACHE STRING "")
