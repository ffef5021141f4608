steadyhand_tests(cli_tests cli cli_records config test_model)
add_dependencies(cli_tests programs)
