pkg_check_modules(TURBOJPEG REQUIRED IMPORTED_TARGET libturbojpeg)
steadyhand_tests(stack_tests config image local_postgres local_stack rpc secrets session test_model
  stand_in_http OpenSSL::Crypto PkgConfig::TURBOJPEG)
add_dependencies(stack_tests programs)
