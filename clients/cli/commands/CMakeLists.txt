find_package(CLI11 REQUIRED)
steadyhand_library(cli_commands PUBLIC cli cli_batch cli_records PRIVATE cli_evidence cli_mcp CLI11::CLI11)
