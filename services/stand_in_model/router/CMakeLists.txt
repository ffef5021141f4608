pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(stand_in_router
  PUBLIC stand_in_anthropic stand_in_cloud
  PRIVATE stand_in_gemini stand_in_openai PkgConfig::RE2)
