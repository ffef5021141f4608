# Not among `programs`: only the tests need it.
add_executable(example-run run.cc)
_steadyhand_configure(example-run)
target_compile_options(example-run PRIVATE -O0)
target_link_libraries(example-run PRIVATE stubs)
