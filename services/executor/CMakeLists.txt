steadyhand_add_folders(${CMAKE_CURRENT_SOURCE_DIR})

steadyhand_library(executor_service PUBLIC lease rpc)
steadyhand_program(steadyhand-executor executor_service metrics workstation)
add_dependencies(steadyhand-executor steadyhand-desktop-host)
