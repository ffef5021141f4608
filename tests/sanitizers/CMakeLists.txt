# What cmake/Sanitizers.cmake adds to each program. The usual build only compiles it.
add_library(sanitizer_options OBJECT options.cc)
target_compile_definitions(sanitizer_options PRIVATE REPORTS="${PROJECT_BINARY_DIR}/reports")

add_library(visible_mutex OBJECT visible_mutex.cc)
target_link_libraries(visible_mutex PUBLIC absl::synchronization absl::time)

if(NOT STEADYHAND_SANITIZER)
  return()
endif()

# Reading these is most of an unoptimised build.
file(CONFIGURE OUTPUT common_headers.cc CONTENT "")
add_library(common_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/common_headers.cc)
target_link_libraries(common_headers PRIVATE messages)
target_precompile_headers(common_headers PRIVATE
  <algorithm> <condition_variable> <filesystem> <future> <random> <thread>
  <absl/status/statusor.h> <absl/strings/str_format.h> <absl/strings/str_join.h>
  <absl/strings/str_split.h> <absl/time/time.h> <gmock/gmock.h> <nlohmann/json.hpp>
  <steadyhand/v1/planner.pb.h> <steadyhand/v1/recorder.pb.h>)
if(STEADYHAND_SANITIZER STREQUAL "address")
  target_link_libraries(common_headers PRIVATE stubs)
  target_precompile_headers(common_headers PRIVATE
    <grpcpp/grpcpp.h> <steadyhand/v1/planner.grpc.pb.h> <steadyhand/v1/recorder.grpc.pb.h>)
endif()
