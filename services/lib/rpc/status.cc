#include "services/lib/rpc/status.h"

#include <string>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/session/time.h"
#include "steadyhand/internal/google_rpc/error_details.pb.h"

namespace steadyhand::rpc {
namespace {

constexpr const char* kErrorInfoType = "type.googleapis.com/google.rpc.ErrorInfo";
constexpr const char* kRetryInfoType = "type.googleapis.com/google.rpc.RetryInfo";

void AddDetail(google::rpc::Status& status, const char* type,
               const google::protobuf::Message& detail) {
  google::protobuf::Any* any = status.add_details();
  any->set_type_url(type);
  any->set_value(detail.SerializeAsString());
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  google::rpc::Status details;
  details.set_code(status.raw_code());
  details.set_message(Abbreviate(status.message(), kMaxErrorBytes));
  google::rpc::ErrorInfo error;
  const std::string reason = ReasonOf(status);
  error.set_reason(reason.empty() ? absl::StatusCodeToString(status.code()) : reason);
  error.set_domain("steadyhand");
  AddDetail(details, kErrorInfoType, error);
  if (const auto delay = RetryDelayOf(status)) {
    google::rpc::RetryInfo retry;
    *retry.mutable_retry_delay() = ToProto(*delay);
    AddDetail(details, kRetryInfoType, retry);
  }
  return {static_cast<grpc::StatusCode>(status.code()), details.message(),
          details.SerializeAsString()};
}

absl::Status FromGrpc(const grpc::Status& status) {
  absl::Status result(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  google::rpc::Status details;
  if (result.ok() || !details.ParseFromString(status.error_details())) return result;
  for (const google::protobuf::Any& any : details.details()) {
    google::rpc::ErrorInfo error;
    google::rpc::RetryInfo retry;
    if (any.type_url() == kErrorInfoType && error.ParseFromString(any.value())) {
      result = WithReason(result, error.reason());
    } else if (any.type_url() == kRetryInfoType && retry.ParseFromString(any.value())) {
      result = WithRetryDelay(result, FromProto(retry.retry_delay()));
    }
  }
  return result;
}

}  // namespace steadyhand::rpc
