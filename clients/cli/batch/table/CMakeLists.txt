find_package(nlohmann_json REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(cli_table PUBLIC base PRIVATE nlohmann_json::nlohmann_json PkgConfig::RE2)
