steadyhand_tests(policy_test policy)
