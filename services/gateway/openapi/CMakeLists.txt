find_package(nlohmann_json REQUIRED)
steadyhand_library(gateway_openapi PRIVATE gateway_api nlohmann_json::nlohmann_json)
steadyhand_embed(gateway_openapi fixed_part.json steadyhand::gateway OpenApiFixedPart)

file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/steadyhand/v1/*.proto)
set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/descriptors)
add_custom_command(
  OUTPUT ${descriptors}
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --include_imports --include_source_info
          --descriptor_set_out=${descriptors} ${protos}
  DEPENDS ${protos})
gateway_embed(gateway_openapi EmbeddedProtos ${CMAKE_CURRENT_BINARY_DIR} ${descriptors})
