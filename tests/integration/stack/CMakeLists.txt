steadyhand_tests(stack_tests config local_postgres local_stack rpc session test_model)
add_dependencies(stack_tests programs)
