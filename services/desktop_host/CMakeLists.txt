steadyhand_add_folders(${CMAKE_CURRENT_SOURCE_DIR})
find_package(CLI11 REQUIRED)
steadyhand_library(desktop_host PUBLIC host_display host_shell host_system PRIVATE host_files)
steadyhand_program(steadyhand-desktop-host desktop_host CLI11::CLI11)
