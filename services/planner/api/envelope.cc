#include "services/planner/api/envelope.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"

namespace steadyhand::planner {
namespace {

// The same for equal requests, in whatever order their labels were sent.
std::string DigestOf(const google::protobuf::Message& request) {
  std::string bytes = request.GetTypeName() + '\n';
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&stream);
  }
  return Sha256Hex(bytes);
}

}  // namespace

absl::Status CheckRequestId(const std::string& id) {
  if (id.size() <= 128 && std::ranges::all_of(id, absl::ascii_isprint)) return absl::OkStatus();
  return absl::InvalidArgumentError("request_id must be at most 128 printable ASCII characters");
}

absl::StatusOr<wire::SubmitRequest> Envelope(const Caller& caller,
                                             const google::protobuf::Message& request,
                                             const std::string& request_id) {
  RETURN_IF_ERROR(CheckRequestId(request_id));
  wire::SubmitRequest envelope;
  envelope.set_tenant(caller.key.tenant());
  envelope.set_actor(caller.key.owner());
  envelope.set_request_id(request_id.empty() ? RandomHex(16) : request_id);
  envelope.set_request_digest(DigestOf(request));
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
