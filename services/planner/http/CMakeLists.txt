find_package(CURL REQUIRED)
find_package(ZLIB REQUIRED)
steadyhand_library(planner_http PUBLIC base PRIVATE json CURL::libcurl OpenSSL::Crypto ZLIB::ZLIB)
