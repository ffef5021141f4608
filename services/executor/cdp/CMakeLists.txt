find_package(CURL REQUIRED)
find_library(WSLAY wslay REQUIRED)
steadyhand_library(cdp PUBLIC base json PRIVATE CURL::libcurl OpenSSL::Crypto ${WSLAY})
