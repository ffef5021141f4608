pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(lease PUBLIC base policy screen session PRIVATE observation secrets PkgConfig::RE2)
