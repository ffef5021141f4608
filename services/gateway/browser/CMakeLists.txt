steadyhand_library(gateway_browser PUBLIC gateway_api)

set(console ${PROJECT_SOURCE_DIR}/services/gateway/console)
file(GLOB_RECURSE files CONFIGURE_DEPENDS
     ${console}/*.html ${console}/*.css ${console}/*.js ${console}/*.svg)
list(FILTER files EXCLUDE REGEX "/console/node_modules/")
gateway_embed(gateway_browser EmbeddedConsole ${console} ${files})
