add_subdirectory(load)
add_subdirectory(executors)
