steadyhand_tests(executor_test process rpc session)
add_dependencies(executor_test input-logger steadyhand-executor)
