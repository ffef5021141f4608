add_subdirectory(sql)
add_subdirectory(store)
add_subdirectory(custody)
add_subdirectory(export)
add_subdirectory(reports)

find_package(CLI11 REQUIRED)
steadyhand_library(recorder PUBLIC auth recorder_store rpc
  PRIVATE recorder_custody recorder_export recorder_reports secrets)
steadyhand_program(steadyhand-recorder tuning recorder metrics CLI11::CLI11)
