steadyhand_tests(config_tests config messages)
