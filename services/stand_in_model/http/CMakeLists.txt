find_library(CIVETWEB civetweb REQUIRED)
steadyhand_library(stand_in_http PUBLIC stand_in_script PRIVATE ${CIVETWEB})
