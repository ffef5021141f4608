find_package(nlohmann_json REQUIRED)
steadyhand_library(json PUBLIC base nlohmann_json::nlohmann_json)
