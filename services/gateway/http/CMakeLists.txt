find_library(CIVETWEB civetweb REQUIRED)
steadyhand_library(gateway_http PUBLIC base PRIVATE rpc OpenSSL::SSL ${CIVETWEB})
