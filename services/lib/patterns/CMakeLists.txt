pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(patterns PUBLIC base PRIVATE PkgConfig::RE2)
