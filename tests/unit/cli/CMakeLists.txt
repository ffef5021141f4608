steadyhand_tests(cli_tests cli config)
add_dependencies(cli_tests programs)
