pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_secrets PUBLIC planner_models secrets
  PRIVATE planner_http json patterns OpenSSL::Crypto PkgConfig::RE2)
