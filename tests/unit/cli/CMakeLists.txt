steadyhand_tests(cli_tests cli config test_model)
add_dependencies(cli_tests programs)
