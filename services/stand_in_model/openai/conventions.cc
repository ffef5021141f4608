#include "services/stand_in_model/openai/conventions.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/stand_in_model/provider/tool_name.h"

namespace steadyhand::stand_in::openai {

absl::Status BearerResponder::Authenticate() const {
  if (context_.http.BearerToken() == context_.api_key) return absl::OkStatus();
  return absl::UnauthenticatedError("Incorrect API key provided. Send it as a bearer token.");
}

Headers BearerResponder::UsualHeaders(const Allowances& allowances) const {
  Headers headers = {{"x-request-id", "req_" + RandomHex(16)}};
  const auto add = [&](const std::string& name, const std::optional<Allowance>& allowance) {
    if (!allowance) return;
    const absl::Duration reset = absl::Ceil(allowance->until_full, absl::Milliseconds(1));
    headers["x-ratelimit-limit-" + name] = absl::StrCat(allowance->limit);
    headers["x-ratelimit-remaining-" + name] = absl::StrCat(allowance->remaining);
    headers["x-ratelimit-reset-" + name] =
        reset == absl::ZeroDuration() ? "0s" : absl::FormatDuration(reset);
  };
  add("requests", allowances.requests);
  add("tokens", allowances.input_tokens);
  return headers;
}

void ReadFunction(const Node& function, std::set<absl::string_view>& names) {
  if (!names.insert(ReadToolName(function)).second)
    function["name"].Fail("Duplicate function name");
  function["description"].String();
  function["parameters"]["type"].OneOf({"object"});
}

}  // namespace steadyhand::stand_in::openai
