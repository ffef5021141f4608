steadyhand_add_folders(${CMAKE_CURRENT_SOURCE_DIR})
steadyhand_tests(contract_test $<LINK_LIBRARY:WHOLE_ARCHIVE,contract_suite> cdp vnc_executor x11)
add_dependencies(contract_test input-logger)
