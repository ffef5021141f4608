find_package(ZLIB REQUIRED)
steadyhand_library(planner_screenshots PUBLIC planner_models image policy PRIVATE observation ZLIB::ZLIB)
