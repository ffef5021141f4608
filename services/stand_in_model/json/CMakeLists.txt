find_package(nlohmann_json REQUIRED)
steadyhand_library(stand_in_json PUBLIC base nlohmann_json::nlohmann_json)
# It scans every picture of every request.
target_compile_options(stand_in_json PRIVATE -ftree-vectorize)
