// A request to the stand-in model: its path on the first line, and then its body.

#include "services/stand_in_model/router/router.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {

void FuzzStandIn(absl::string_view input) {
  static const stand_in::Script kScript = RequireOk(
      stand_in::ParseScript("conversations: [{turns: [{text: Done., repeat: 100}]}]", {}));
  stand_in::HttpRequest request{.method = "POST",
                                .path = Take(input),
                                .headers = {{"anthropic-version", "2023-06-01"},
                                            {"content-type", "application/json"},
                                            {"x-goog-api-key", "key"}},
                                .body = std::string(input),
                                .body_bytes = std::ssize(input)};
  const bool is_for_claude = request.path.ends_with("/messages");
  request.headers[is_for_claude ? "x-api-key" : "authorization"] =
      is_for_claude ? "key" : "Bearer key";
  const stand_in::HttpResponse response = stand_in::Router(kScript, "key", {}).Respond(request);
  Require(response.status >= 200 && response.status < 500, "no request breaks it", response.body);
  if (stand_in::HeaderOf(response.headers, "content-type") == "application/json") {
    RequireJson(response.body);
  }
}

}  // namespace steadyhand::fuzz
