find_package(CURL REQUIRED)
steadyhand_library(planner_http PUBLIC base PRIVATE CURL::libcurl)
