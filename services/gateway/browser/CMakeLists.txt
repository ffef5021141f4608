steadyhand_library(gateway_browser PUBLIC gateway_api)
gateway_embed(gateway_browser EmbeddedConsole ${PROJECT_SOURCE_DIR}/services/gateway/console
              *.html *.css *.js *.svg)
