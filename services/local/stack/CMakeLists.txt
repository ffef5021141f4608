find_library(CIVETWEB civetweb REQUIRED)
steadyhand_library(local_stack PUBLIC process PRIVATE local_postgres local_trust rpc ${CIVETWEB})
