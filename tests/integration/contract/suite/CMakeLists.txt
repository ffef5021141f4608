steadyhand_library(contract_suite PUBLIC process test_support vnc)
target_sources(contract_suite PRIVATE ../../faults/rig/tcp_proxy.cc)
