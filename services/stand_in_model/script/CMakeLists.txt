find_package(PNG REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(stand_in_script PUBLIC stand_in_json PRIVATE config PNG::PNG PkgConfig::RE2)
