steadyhand_tests(scaling_test local_stack planner_json planner_scaling test_model OpenSSL::SSL)
add_dependencies(scaling_test programs)
