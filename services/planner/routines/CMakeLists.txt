pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_routines PUBLIC session likeness templating
  PRIVATE keys planner_settings secrets PkgConfig::RE2)
