cmake_minimum_required(VERSION 3.25)
project(steadyhand VERSION 0.1.0 LANGUAGES C CXX)

option(STEADYHAND_TESTS "Build the tests and benchmarks" ON)
option(STEADYHAND_WERROR "Treat warnings in the product's source as errors" OFF)
option(STEADYHAND_UNITY "Compile each folder as one unit. Turn off for an editor's index." ON)

include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
steadyhand_add_folders(services/lib services clients)
include(cmake/Install.cmake)

if(STEADYHAND_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  steadyhand_add_folders(tests tests/unit tests/integration)
endif()
