steadyhand_add_folders(${CMAKE_CURRENT_SOURCE_DIR})

steadyhand_library(executor_service PUBLIC lease rpc)
