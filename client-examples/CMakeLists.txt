# The client library and the command line tool.
add_subdirectory(c)
add_subdirectory(cli)
