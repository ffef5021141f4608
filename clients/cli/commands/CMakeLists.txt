find_package(CLI11 REQUIRED)
steadyhand_library(cli_commands PUBLIC cli PRIVATE CLI11::CLI11)
