find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
# yaml-cpp 0.8 gave its target a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
steadyhand_library(config
  PUBLIC base protobuf::libprotobuf
  PRIVATE yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
