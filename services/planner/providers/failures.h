#pragma once

#include <optional>

#include "services/planner/http/client.h"
#include "steadyhand/v1/event.pb.h"

// What can be done about a call that failed, at any provider.
namespace steadyhand::planner {

struct Failure {
  // With its fault and message.
  v1::ModelCallFailed event;
  std::optional<absl::Duration> requested_delay;
  // It will pass, and holds for all calls on the key.
  bool is_rate_limit = false;
};

inline bool IsAboutCredentials(int http_status) { return http_status == 401 || http_status == 403; }

// For a response with an error status. A proxy's is often not JSON.
Failure ReadRefusal(const http::ResponseHead& head, absl::string_view body);

// The error with which Google ends a stream: bare JSON, and no event. OK if there is none.
absl::Status ErrorAfterEvents(absl::string_view stream);

// For an error with the codes that `ReadError` gives.
Failure FailureOf(const absl::Status& error, absl::string_view preface);

}  // namespace steadyhand::planner
