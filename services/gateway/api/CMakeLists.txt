steadyhand_library(gateway_api PUBLIC gateway_http rpc PRIVATE session)
