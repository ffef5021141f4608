#include "services/gateway/browser/sign_in.h"

#include <absl/strings/ascii.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "services/gateway/api/messages.h"
#include "services/gateway/browser/cookie.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::gateway {
namespace {

absl::StatusOr<v1::ApiKey> Identify(const Upstreams& upstreams, const Caller& caller) {
  v1::ApiKey key;
  RETURN_IF_ERROR(CallUpstream(upstreams, *FindMethod("Planner/GetCaller"), caller,
                               v1::GetCallerRequest(), key));
  return key;
}

}  // namespace

absl::StatusOr<std::string> SignIn::KeyInBody(Exchange& exchange) {
  constexpr int64_t kMaxSignInBytes = 4096;
  ASSIGN_OR_RETURN(const std::string json, exchange.ReadJson(kMaxSignInBytes));
  google::protobuf::Struct body;
  if (google::protobuf::util::JsonStringToMessage(json, &body).ok() && body.fields_size() == 1) {
    const auto& [name, value] = *body.fields().begin();
    std::string text(absl::StripAsciiWhitespace(value.string_value()));
    if (value.has_string_value() && name == "key") return text;
    if (value.has_string_value() && name == "ticket") return tickets_.Redeem(text);
  }
  return absl::InvalidArgumentError(R"(the body must be {"key": "..."} or {"ticket": "..."})");
}

absl::Status SignIn::Enter(Caller caller, Exchange& exchange) {
  ASSIGN_OR_RETURN(caller.key, KeyInBody(exchange));
  ASSIGN_OR_RETURN(const v1::ApiKey key, Identify(upstreams_, caller));
  ASSIGN_OR_RETURN(std::string json, ToJson(key));
  LogInfo("signed in", {{"name", key.name()}, {"tenant", key.tenant()}, {"owner", key.owner()}});
  exchange.Send({.headers = {NewCookie(exchange, caller.key)}, .body = std::move(json)});
  return absl::OkStatus();
}

absl::Status SignIn::IssueTicket(Caller caller, Exchange& exchange) {
  // Never for the cookie, which a page's script could then carry off.
  caller.key = std::string(absl::StripAsciiWhitespace(BearerKey(exchange).value_or("")));
  RETURN_IF_ERROR(Identify(upstreams_, caller).status());
  ASSIGN_OR_RETURN(const std::string ticket, tickets_.Issue(caller.key));
  exchange.Send({.body = R"({"ticket":)" + Quote(ticket) + "}"});
  return absl::OkStatus();
}

}  // namespace steadyhand::gateway
