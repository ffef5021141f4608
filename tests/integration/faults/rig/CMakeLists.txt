steadyhand_library(fault_rig PUBLIC local_postgres local_stack process session test_model PRIVATE config rpc)
add_dependencies(fault_rig programs)
