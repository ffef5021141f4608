steadyhand_library(access_check PUBLIC rpc PRIVATE auth)
find_package(CLI11 REQUIRED)
steadyhand_program(access-check access_check CLI11::CLI11)
