pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_routines PUBLIC session likeness
  PRIVATE keys planner_settings secrets templating PkgConfig::RE2)
