steadyhand_tests(scaling_test local_stack json planner_scaling test_model OpenSSL::SSL)
add_dependencies(scaling_test programs)
