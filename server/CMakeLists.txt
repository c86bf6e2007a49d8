add_subdirectory(engine)
add_subdirectory(token)
add_subdirectory(daemon)
add_subdirectory(tool)
