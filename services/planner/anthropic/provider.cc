#include "services/planner/anthropic/provider.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include "services/lib/base/files.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "services/planner/anthropic/reply_decoder.h"
#include "services/planner/anthropic/request_encoder.h"
#include "services/planner/http/client.h"
#include "services/planner/http/retry.h"
#include "services/planner/http/sse.h"
#include "services/planner/json/json.h"

namespace steadyhand::planner::anthropic {
namespace {

// 128,000 tokens streamed one to an event take about 17 MB.
constexpr size_t kMaxResponseBytes = size_t{32} << 20;
constexpr size_t kMaxMessageBytes = 2000;
constexpr size_t kMaxKeyBytes = 8192;
// The API's own limit on a call.
constexpr absl::Duration kLongestCall = absl::Hours(1);
constexpr absl::Duration kLongestUnstreamedSilence = absl::Minutes(10);

v1::ModelCallFailed Failure(v1::ModelFault fault, absl::string_view message) {
  v1::ModelCallFailed failure;
  failure.set_fault(fault);
  failure.set_message(Abbreviate(message, kMaxMessageBytes));
  return failure;
}

// Reads a response with an error status. A proxy's is often not JSON.
v1::ModelCallFailed Classify(const http::ResponseHead& head, absl::string_view body) {
  const Json document = ParseObject(MendJson(body)).value_or(Json());
  const Json& error = Member(document, "error");
  const std::string message = error.is_object() ? absl::StrCat(TextMember(error, "type"), ": ",
                                                               TextMember(error, "message"))
                                                : Quote(Abbreviate(body, 300));
  const auto says = [&](absl::string_view words) {
    return head.status == 400 && absl::StrContains(message, words);
  };
  const bool out_of_funds =
      TextMember(Member(error, "details"), "error_code") == "enforced_spend_limit_reached";
  v1::ModelFault fault = v1::MODEL_FAULT_REJECTED;
  if (head.status == 413 || says("prompt is too long") || says("too many images")) {
    fault = v1::MODEL_FAULT_TOO_LARGE;
  } else if (says("The block is bound to a different conversation")) {
    fault = v1::MODEL_FAULT_STALE_REASONING;
  } else if (http::IsRetryable(head) && !out_of_funds) {
    fault = v1::MODEL_FAULT_TRANSIENT;
  }
  return Failure(fault, absl::StrCat("the model API answered ", head.status, ", ", message));
}

absl::StatusOr<std::string> KeyFor(const wire::ModelInfo& model, const Options& options) {
  if (!model.base_url().empty()) return model.api_key();
  absl::StatusOr<std::string> key = options.api_key;
  if (!options.api_key_file.empty()) key = ReadFile(options.api_key_file, kMaxKeyBytes);
  if (key.ok()) absl::StripAsciiWhitespace(&*key);
  if (key.ok() && !key->empty()) return key;
  return WithReason(absl::FailedPreconditionError(absl::StrCat(
                        "the planner has no model API key: ",
                        key.ok() ? "set ANTHROPIC_API_KEY where it runs" : key.status().message())),
                    reasons::kModelKeyMissing);
}

class MessagesChat : public Chat {
 public:
  MessagesChat(const Options& options, http::Client& client) : options_(options), client_(client) {}

  absl::StatusOr<Answer> Ask(const Question& question, const std::stop_token& stop) override {
    const absl::StatusOr<std::string> key = KeyFor(question.model, options_);
    if (!key.ok()) return Failure(v1::MODEL_FAULT_REJECTED, key.status().message());
    http::Request request = RequestFor(question, *key);
    ASSIGN_OR_RETURN(request.body, encoder_.Encode(question));
    http::ResponseHead head;
    ReplyDecoder decoder(question.on_text);
    Answer answer = Exchange(request, head, decoder, stop);
    if (auto* failure = std::get_if<v1::ModelCallFailed>(&answer)) {
      failure->set_http_status(head.status);
      *failure->mutable_usage() = decoder.usage();
      if (failure->fault() == v1::MODEL_FAULT_TRANSIENT) {
        *failure->mutable_retry_delay() = ToProto(
            http::RequestedDelay(head, absl::Now())
                .value_or(http::Backoff(options_.first_backoff, question.earlier_failures)));
      }
    }
    return answer;
  }

 private:
  http::Request RequestFor(const Question& question, const std::string& key) const {
    const std::string& base_url =
        question.model.base_url().empty() ? options_.base_url : question.model.base_url();
    http::Request request{.url = absl::StrCat(absl::StripSuffix(base_url, "/"), "/v1/messages"),
                          .headers = {"content-type: application/json",
                                      "anthropic-version: 2026-10-21", "x-api-key: " + key},
                          .timeout = std::min(question.timeout, kLongestCall),
                          .idle_timeout = question.settings.disable_streaming()
                                              ? kLongestUnstreamedSilence
                                              : options_.idle_timeout};
    const auto& betas = question.conversation.start.betas();
    if (!betas.empty()) request.headers.push_back("anthropic-beta: " + absl::StrJoin(betas, ","));
    return request;
  }

  Answer Exchange(const http::Request& request, http::ResponseHead& head, ReplyDecoder& decoder,
                  const std::stop_token& stop) {
    const auto is_stream = [&] {
      return head.status == 200 &&
             absl::StartsWithIgnoreCase(head.Header("content-type"), "text/event-stream");
    };
    std::string body;
    http::SseParser events;
    const auto on_body = [&](absl::string_view bytes) {
      if (body.size() + bytes.size() > kMaxResponseBytes) {
        return absl::UnavailableError("the reply is larger than 32 MiB");
      }
      absl::StrAppend(&body, bytes);
      if (!is_stream()) return absl::OkStatus();
      return events.Feed(bytes, [&](absl::string_view data) { return decoder.TakeEvent(data); });
    };
    absl::Status status = client_.Send(request, head, on_body, stop);
    // A server that refuses a large body may hang up on the upload, so its status comes first.
    if (head.status >= 300) return Classify(head, body);
    if (status.ok() && !is_stream()) status = decoder.TakeWhole(body);
    absl::StatusOr<Reply> reply =
        decoder.Finish(std::move(body), is_stream() ? "text/event-stream" : "application/json");
    if (reply.ok()) return *std::move(reply);
    status.Update(reply.status());
    return Failure(
        absl::IsFailedPrecondition(status) ? v1::MODEL_FAULT_REJECTED : v1::MODEL_FAULT_TRANSIENT,
        absl::StrCat(head.status == 0 ? "cannot reach the model API: " : "the reply broke off: ",
                     status.message()));
  }

  const Options& options_;
  http::Client& client_;
  RequestEncoder encoder_;
};

class MessagesProvider : public Provider {
 public:
  explicit MessagesProvider(Options options) : options_(std::move(options)) {}

  std::string dialect() const override { return "anthropic"; }

  absl::Status CheckUsable(const wire::ModelInfo& model) const override {
    return KeyFor(model, options_).status();
  }

  std::unique_ptr<Chat> NewChat() override {
    return std::make_unique<MessagesChat>(options_, client_);
  }

 private:
  const Options options_;
  http::Client client_;
};

}  // namespace

std::unique_ptr<Provider> NewProvider(Options options) {
  return std::make_unique<MessagesProvider>(std::move(options));
}

}  // namespace steadyhand::planner::anthropic
