// What a provider answers. The first byte picks the model. The rest is read as a stream with an
// event a line, as a whole reply, and as a refusal whose first line is the value of each header.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/planner/dialects/dialect.h"
#include "services/planner/providers/allowance.h"
#include "services/planner/providers/failures.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/sessions.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void CheckReply(const Session& session,
                absl::FunctionRef<absl::Status(planner::ReplyDecoder&)> feed) {
  const planner::Question question{
      .model = session.model,
      .conversation = session.conversation,
      .on_text = [](bool, const std::string& text) { RequireUtf8(text); }};
  const planner::Dialect& dialect = planner::DialectFor(session.model.api());
  const auto decoder = dialect.NewDecoder(question);
  if (const absl::Status fed = feed(*decoder); !fed.ok()) return RequireUtf8(fed.message());
  const auto reply = decoder->Finish();
  if (!Accepted(reply)) return;

  const v1::ModelReplied& event = reply->event;
  RequireReadable(event);
  Require(planner::CostMicros(session.model, event.usage()) >= 0, "no reply earns money");
  Require(event.tool_calls().empty() || event.stop_reason() == v1::STOP_REASON_TOOL_USE,
          "only a reply that stopped for its calls has any");
  if (reply->content.empty()) return Require(event.tool_calls().empty(), "calls are kept");
  for (const bool drop_reasoning : {false, true}) {
    RequireJson(absl::StrCat("[0,", dialect.WriteReply(reply->content, drop_reasoning), "]"));
  }
}

void CheckRefusal(absl::string_view input) {
  const std::string value = Take(input);
  http::ResponseHead head{.status = 429};
  for (const char* name : {"retry-after", "retry-after-ms", "x-amzn-errortype",
                           "x-ratelimit-remaining-tokens", "x-ratelimit-reset-requests"}) {
    head.headers[name] = value;
  }
  head.headers.insert({{"x-ratelimit-limit-requests", "9"},
                       {"x-ratelimit-remaining-requests", "1"},
                       {"x-ratelimit-limit-tokens", "9"},
                       {"x-ratelimit-reset-tokens", "1s"}});
  const planner::Failure failure = planner::ReadRefusal(head, input);
  RequireReadable(failure.event);
  const absl::Duration delay = failure.requested_delay.value_or(absl::Seconds(1));
  Require(delay > absl::ZeroDuration() && delay < absl::InfiniteDuration(), "a pause has an end");
  for (const auto& allowance : planner::ReadAllowances(head, absl::UnixEpoch())) {
    Require(!allowance || (allowance->remaining >= 0 && allowance->remaining <= allowance->limit &&
                           allowance->until_full <= absl::Hours(1)),
            "no header stops all calls", value);
  }
}

}  // namespace

void FuzzReplies(absl::string_view input) {
  const Session& session = TakeSession(input);
  CheckReply(session, [&](planner::ReplyDecoder& decoder) {
    for (const absl::string_view event : absl::StrSplit(input, '\n', absl::SkipEmpty())) {
      if (absl::Status status = decoder.TakeEvent(event); !status.ok()) return status;
    }
    return absl::OkStatus();
  });
  CheckReply(session, [&](planner::ReplyDecoder& decoder) { return decoder.TakeWhole(input); });
  CheckRefusal(input);
}

}  // namespace steadyhand::fuzz
