add_subdirectory(table)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(cli_batch
  PUBLIC cli cli_table templating PRIVATE cli_records secrets PkgConfig::RE2)
