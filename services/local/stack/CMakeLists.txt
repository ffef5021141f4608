find_library(CIVETWEB civetweb REQUIRED)
steadyhand_library(local_stack PUBLIC process PRIVATE evidence local_postgres local_trust rpc ${CIVETWEB})
