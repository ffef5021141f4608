find_package(nlohmann_json REQUIRED)
pkg_check_modules(YAML_CPP REQUIRED IMPORTED_TARGET yaml-cpp)
steadyhand_library(stand_in_json
  PUBLIC base nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::YAML_CPP)
# It scans every picture of every request.
target_compile_options(stand_in_json PRIVATE -ftree-vectorize)
