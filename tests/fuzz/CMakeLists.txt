steadyhand_library(fuzz_targets PUBLIC base
  PRIVATE browser_tabs cdp cli cli_evidence cli_mcp cli_records cli_table config evidence gateway
          gateway_api host_channel input json keys observation planner_api planner_dialects
          planner_providers planner_schema planner_settings planner_toolsets planner_webhooks policy
          recorder_export rpc secrets stand_in_router vnc)

# main.cc is libFuzzer's entry. Without that library it can only be compiled.
if(STEADYHAND_SANITIZER STREQUAL "address")
  add_executable(fuzzer main.cc)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT main.cc)
endif()
_steadyhand_configure(fuzzer)
target_link_libraries(fuzzer PRIVATE fuzz_targets)

add_subdirectory(replay)
