pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(secrets PUBLIC session PRIVATE PkgConfig::RE2)
