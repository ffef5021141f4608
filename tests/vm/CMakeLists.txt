# Run by `./dev vm-test`, which also makes the guest.
steadyhand_test_program(vm_tests $<LINK_LIBRARY:WHOLE_ARCHIVE,contract_suite> vnc_executor)
