find_package(nlohmann_json REQUIRED)
steadyhand_library(planner_json PUBLIC base nlohmann_json::nlohmann_json)
