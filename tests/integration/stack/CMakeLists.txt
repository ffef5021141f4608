steadyhand_tests(stack_tests config local_postgres local_stack rpc secrets session test_model
  stand_in_http OpenSSL::Crypto)
add_dependencies(stack_tests programs)
