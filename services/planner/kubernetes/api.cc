#include "services/planner/kubernetes/api.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/environment.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/json/json.h"

namespace steadyhand::kubernetes {
namespace {

constexpr size_t kMaxAnswerBytes = 32 << 20;
constexpr size_t kMaxTokenBytes = 64 << 10;

absl::StatusOr<std::string> NeededVariable(const char* name) {
  if (std::string value = Variable(name); !value.empty()) return value;
  return absl::InvalidArgumentError(absl::StrCat("--scaler-lease needs the variable ", name));
}

// Read for each request, because the kubelet replaces it before it expires.
absl::StatusOr<std::string> ReadToken(const Access& access) {
  ASSIGN_OR_RETURN(std::string token, ReadFile(access.service_account / "token", kMaxTokenBytes));
  absl::StripAsciiWhitespace(&token);
  return token;
}

absl::Status Refusal(int http_status, const std::string& body) {
  const absl::StatusOr<Json> object = ParseObject(body);
  const std::string cause = object.ok() ? TextMember(*object, "message") : body;
  return {http_status == 409 ? absl::StatusCode::kAborted : absl::StatusCode::kUnavailable,
          absl::StrCat("HTTP ", http_status, ": ", Abbreviate(cause, 500))};
}

}  // namespace

bool IsName(absl::string_view name) {
  return !name.empty() && name.size() <= 253 && absl::ascii_isalnum(name.front()) &&
         absl::ascii_isalnum(name.back()) &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == name.npos;
}

absl::StatusOr<Access> AccessFromEnvironment(const std::filesystem::path& service_account) {
  Access access{.service_account = service_account};
  ASSIGN_OR_RETURN(access.pod_name, NeededVariable("POD_NAME"));
  ASSIGN_OR_RETURN(access.pod_namespace, NeededVariable("POD_NAMESPACE"));
  if (!IsName(access.pod_namespace)) {
    return absl::InvalidArgumentError(
        absl::StrCat("POD_NAMESPACE ", Quote(access.pod_namespace), " is not a Kubernetes name"));
  }
  ASSIGN_OR_RETURN(const std::string host, NeededVariable("KUBERNETES_SERVICE_HOST"));
  ASSIGN_OR_RETURN(const std::string port, NeededVariable("KUBERNETES_SERVICE_PORT"));
  access.server = absl::StrCat(absl::StrContains(host, ':') ? "[" + host + "]" : host, ":", port);
  if (const absl::StatusOr<std::string> token = ReadToken(access); !token.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("--scaler-lease needs a service account's token: ", token.status().message()));
  }
  return access;
}

absl::StatusOr<std::string> Api::Send(const std::string& method, absl::string_view group,
                                      absl::string_view resource, absl::string_view body,
                                      const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::string token, ReadToken(access_));
  const http::Request request{
      .method = method,
      .url = absl::StrCat("https://", access_.server, "/", group, "/namespaces/",
                          access_.pod_namespace, "/", resource),
      .headers = {"Authorization: Bearer " + token, "Accept: application/json",
                  method == "PATCH" ? "Content-Type: application/merge-patch+json"
                                    : "Content-Type: application/json"},
      .body = {body},
      .timeout = kRequestTimeout,
      .ca_file = access_.service_account / "ca.crt",
      .use_proxy = false};
  std::string answer;
  const auto keep = [&](absl::string_view piece) {
    if (answer.size() + piece.size() > kMaxAnswerBytes) {
      return absl::ResourceExhaustedError("the answer is too large");
    }
    absl::StrAppend(&answer, piece);
    return absl::OkStatus();
  };
  http::ResponseHead head;
  absl::Status status = client_.Send(request, head, keep, stop);
  if (status.ok() && head.status / 100 != 2) status = Refusal(head.status, answer);
  if (!status.ok()) return Annotate(status, absl::StrCat(method, " ", resource));
  return answer;
}

}  // namespace steadyhand::kubernetes
