# Compiles for macOS on Apple's processors, with zig, which brings the system's headers.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
find_program(ZIG zig REQUIRED)
set(CMAKE_C_COMPILER ${ZIG} cc -target aarch64-macos.11.0)
# Otherwise Debian 12's zlib and libpng take it for the Mac OS of the 1990s.
set(CMAKE_C_FLAGS_INIT -fno-define-target-os-macros)

# CMake wants an archiver that is one word, and Apple's tool for a step that nothing here takes.
set(CMAKE_C_CREATE_STATIC_LIBRARY "${ZIG} ar --format=darwin rcs <TARGET> <OBJECTS>")
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
