# Run by `./dev vm-test`, which also makes the guest.
steadyhand_test_program(vm_tests $<LINK_LIBRARY:WHOLE_ARCHIVE,contract_suite> vnc_executor)

# It uses x86's I/O ports, and the guest has no shared libraries.
add_executable(vm-guest EXCLUDE_FROM_ALL guest/main.cc)
target_link_options(vm-guest PRIVATE -static -s)
set_target_properties(vm-guest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/guest)
