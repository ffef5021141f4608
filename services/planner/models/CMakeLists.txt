pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(planner_models PUBLIC session PRIVATE config PkgConfig::RE2)
steadyhand_embed(planner_models ${CMAKE_CURRENT_SOURCE_DIR}/models.yaml steadyhand::planner BuiltInModels)
