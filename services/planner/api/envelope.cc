#include "services/planner/api/envelope.h"

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/requests.h"

namespace steadyhand::planner {

absl::StatusOr<wire::SubmitRequest> Envelope(const Caller& caller,
                                             const google::protobuf::Message& request,
                                             const std::string& request_id) {
  RETURN_IF_ERROR(CheckRequestId(request_id));
  wire::SubmitRequest envelope;
  envelope.set_tenant(caller.key.tenant());
  envelope.set_actor(caller.key.owner());
  envelope.set_request_id(request_id.empty() ? RandomHex(16) : request_id);
  envelope.set_request_digest(DigestOfRequest(request));
  return envelope;
}

absl::StatusOr<v1::RequestAnswer> Submit(Journal& journal, const wire::SubmitRequest& envelope,
                                         const absl::Status& validity) {
  if (validity.ok()) return journal.Submit(envelope);
  wire::FindAnswerRequest request;
  request.set_tenant(envelope.tenant());
  request.set_request_id(envelope.request_id());
  request.set_request_digest(envelope.request_digest());
  absl::StatusOr<v1::RequestAnswer> earlier = journal.FindAnswer(request);
  if (ReasonOf(earlier.status()) == reasons::kRequestNotFound) return validity;
  return earlier;
}

}  // namespace steadyhand::planner
