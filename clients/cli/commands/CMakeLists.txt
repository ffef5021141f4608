find_package(CLI11 REQUIRED)
steadyhand_library(cli_commands PUBLIC cli PRIVATE cli_mcp CLI11::CLI11)
