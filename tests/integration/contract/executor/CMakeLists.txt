steadyhand_library(vnc_executor PUBLIC process rpc session test_support vnc)
target_sources(vnc_executor PRIVATE ../../executor/executor_process.cc)
add_dependencies(vnc_executor steadyhand-executor)
