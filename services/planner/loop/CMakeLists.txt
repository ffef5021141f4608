# Pure: nothing here does I/O or reads a clock.
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_loop PUBLIC planner_models policy PRIVATE planner_toolsets secrets PkgConfig::RE2)
