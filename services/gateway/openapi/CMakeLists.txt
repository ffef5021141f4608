find_package(nlohmann_json REQUIRED)
steadyhand_library(gateway_openapi PRIVATE gateway_api nlohmann_json::nlohmann_json)
steadyhand_embed(gateway_openapi fixed_part.json steadyhand::gateway OpenApiFixedPart)
gateway_embed(gateway_openapi EmbeddedProtos ${PROJECT_SOURCE_DIR}/proto steadyhand/v1/*.proto)
