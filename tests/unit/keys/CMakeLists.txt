steadyhand_tests(keys_test keys)
