# The client libraries and the command line tool.
add_subdirectory(c)
add_subdirectory(cli)
add_subdirectory(python)
