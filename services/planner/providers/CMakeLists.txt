pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_providers PUBLIC planner_models planner_http
  PRIVATE planner_dialects OpenSSL::Crypto PkgConfig::RE2)
