#include "services/gateway/api/messages.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/json_util.h>

#include "services/gateway/api/query.h"
#include "services/gateway/http/errors.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/rpc/wire_shape.h"

namespace steadyhand::gateway {
namespace {

namespace pb = google::protobuf;

std::string Shown(absl::string_view text) { return Quote(Abbreviate(text, 80)); }

// Each value follows a comma or an opening bracket. protobuf also takes texts in single quotes.
int64_t MostValuesIn(absl::string_view json) {
  int64_t count = 0;
  char quote = 0;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (quote == 0) {
      if (c == '"' || c == '\'') quote = c;
      if (c == ',' || c == '[' || c == '{') ++count;
    } else if (c == '\\') {
      ++i;
    } else if (c == quote) {
      quote = 0;
    }
  }
  return count;
}

absl::Status ParseJson(const std::string& json, absl::string_view source, pb::Message& request) {
  // Lists and empty messages count too high here, so the service has the last word.
  if (MostValuesIn(json) > 3 * rpc::kMaxRequestValues) {
    return absl::InvalidArgumentError(
        absl::StrCat(source, " has more than ", rpc::kMaxRequestValues, " values"));
  }
  const auto status = pb::util::JsonStringToMessage(json, &request);
  if (status.ok()) return absl::OkStatus();
  // The lines after the first quote the text, which may hold a secret.
  std::string cause(absl::StripPrefix(std::string(status.message()), ": "));
  cause.erase(std::min(cause.find('\n'), cause.size()));
  return absl::InvalidArgumentError(absl::StrCat(source, " is no valid ",
                                                 request.GetDescriptor()->name(), ": ",
                                                 Abbreviate(cause, rpc::kMaxErrorBytes)));
}

absl::Status SetRequestId(std::string key, const pb::FieldDescriptor& field, pb::Message& request) {
  // The header's standard puts its value in quotes, and most clients do not.
  if (key.size() > 2 && key.front() == '"' && key.back() == '"') {
    key = key.substr(1, key.size() - 2);
  }
  if (!std::ranges::all_of(key, absl::ascii_isprint)) {
    return absl::InvalidArgumentError("Idempotency-Key may hold only printable ASCII characters");
  }
  const std::string in_body = request.GetReflection()->GetString(request, &field);
  if (!in_body.empty() && in_body != key) {
    return absl::InvalidArgumentError(absl::StrCat("Idempotency-Key is ", Shown(key),
                                                   ", but the body's requestId is ", Shown(in_body),
                                                   ". Nothing was done"));
  }
  request.GetReflection()->SetString(&request, &field, std::move(key));
  return absl::OkStatus();
}

absl::Status SetResumption(const std::string& id, const pb::FieldDescriptor& field,
                           pb::Message& request) {
  int64_t sequence = 0;
  if (!absl::SimpleAtoi(id, &sequence) || sequence < 0) {
    return absl::InvalidArgumentError("Last-Event-ID " + Shown(id) + " is no sequence number");
  }
  request.GetReflection()->SetInt64(&request, &field, sequence);
  return absl::OkStatus();
}

}  // namespace

std::unique_ptr<pb::Message> NewMessage(const pb::Descriptor& type) {
  return std::unique_ptr<pb::Message>(
      pb::MessageFactory::generated_factory()->GetPrototype(&type)->New());
}

absl::StatusOr<std::unique_ptr<pb::Message>> ReadRequest(const Method& method, Exchange& exchange) {
  std::unique_ptr<pb::Message> request = NewMessage(*method.descriptor->input_type());
  if (exchange.method() == "GET") {
    ASSIGN_OR_RETURN(const std::string json,
                     QueryAsJson(*request->GetDescriptor(), exchange.Query()));
    RETURN_IF_ERROR(ParseJson(json, "the query", *request));
  } else {
    if (!exchange.Query().empty()) {
      return absl::InvalidArgumentError("a POST takes its fields in the body, not in the query");
    }
    ASSIGN_OR_RETURN(const std::string json, exchange.ReadJson());
    RETURN_IF_ERROR(ParseJson(json, "the body", *request));
  }
  if (const std::string key = exchange.Header("idempotency-key");
      !key.empty() && method.request_id != nullptr) {
    RETURN_IF_ERROR(SetRequestId(key, *method.request_id, *request));
  }
  if (const std::string id = exchange.Header("last-event-id");
      !id.empty() && method.after_sequence != nullptr) {
    RETURN_IF_ERROR(SetResumption(id, *method.after_sequence, *request));
  }
  // The service would answer RESOURCE_EXHAUSTED, which HTTP clients try again.
  if (const auto bytes = static_cast<int64_t>(request->ByteSizeLong());
      bytes > rpc::kMaxPublicRequestBytes) {
    return TooLarge("the request, once decoded,", bytes, rpc::kMaxPublicRequestBytes);
  }
  return request;
}

absl::StatusOr<std::string> ToJson(const pb::Message& message) {
  std::string json;
  const auto status = pb::util::MessageToJsonString(message, &json);
  if (status.ok()) return json;
  return absl::InternalError("cannot write the answer as JSON: " + status.ToString());
}

}  // namespace steadyhand::gateway
