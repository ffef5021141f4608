pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_schema PUBLIC base PRIVATE json patterns PkgConfig::RE2)
