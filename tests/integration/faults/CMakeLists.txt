add_subdirectory(rig)
steadyhand_tests(fault_tests fault_rig)
