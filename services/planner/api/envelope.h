#pragma once

#include <string>

#include "services/planner/journal/journal.h"
#include "steadyhand/v1/keys.pb.h"

// How a caller's request gets to the Journal, which carries it out once.
namespace steadyhand::planner {

struct Caller {
  v1::ApiKey key;
  // Valid, or empty.
  std::string traceparent;
};

// Everything but the request itself. It makes an id up if `request_id` is empty.
absl::StatusOr<wire::SubmitRequest> Envelope(const Caller& caller,
                                             const google::protobuf::Message& request,
                                             const std::string& request_id);
template <typename Request>
absl::StatusOr<wire::SubmitRequest> Envelope(const Caller& caller, const Request& request) {
  return Envelope(caller, request, request.request_id());
}

// Submits a request, unless it is invalid. One that was accepted before gets its first answer
// even then, since the configuration may have changed in between.
absl::StatusOr<v1::RequestAnswer> Submit(Journal& journal, const wire::SubmitRequest& envelope,
                                         const absl::Status& validity);

}  // namespace steadyhand::planner
