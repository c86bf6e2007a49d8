# The client libraries.
add_subdirectory(c)
add_subdirectory(python)
