pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_settings PUBLIC planner_models
  PRIVATE config json patterns planner_kubernetes planner_schema planner_toolsets policy secrets
          PkgConfig::RE2)
