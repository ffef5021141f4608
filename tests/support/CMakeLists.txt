# Only paths.cc knows where the checkout is, so that checkouts share the other files' objects.
set(STEADYHAND_UNITY OFF)
steadyhand_library(test_support PUBLIC base GTest::gtest GTest::gmock PRIVATE process)
# In a file of its own, so that only that file's command line depends on the checkout's place.
set_source_files_properties(paths.cc PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")
