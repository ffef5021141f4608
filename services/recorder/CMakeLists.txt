add_subdirectory(sql)
add_subdirectory(store)

find_package(CLI11 REQUIRED)
steadyhand_library(recorder PUBLIC auth recorder_store rpc PRIVATE secrets)
steadyhand_program(steadyhand-recorder recorder metrics CLI11::CLI11)
