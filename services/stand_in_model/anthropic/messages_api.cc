#include "services/stand_in_model/anthropic/messages_api.h"

#include <algorithm>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/stand_in_model/anthropic/answer.h"
#include "services/stand_in_model/anthropic/errors.h"
#include "services/stand_in_model/anthropic/prompt_cache.h"
#include "services/stand_in_model/anthropic/signatures.h"
#include "services/stand_in_model/cloud/event_stream.h"
#include "services/stand_in_model/cloud/google_credentials.h"
#include "services/stand_in_model/cloud/sigv4.h"
#include "services/stand_in_model/json/writer.h"

namespace steadyhand::stand_in::anthropic {
namespace {

std::string TextOf(const Request& request, size_t begin, size_t end) {
  std::string text;
  for (size_t i = begin; i < end; ++i) {
    const std::string& part = request.blocks[i].text;
    absl::StrAppend(&text, text.empty() || part.empty() ? "" : "\n", part);
  }
  return text;
}

Transcript TranscriptOf(const Request& request) {
  const size_t start = request.messages.front().begin;
  Transcript transcript{.system_text = TextOf(request, 0, start),
                        .asks_for_verdict = request.tool_names.contains(kVerdictTool),
                        .replies = request.assistant_messages,
                        .forbids_calls = request.forbids_calls,
                        .asks_for_compaction = request.compacts};
  const auto is_user = [](const Message& message) { return message.role == "user"; };
  if (const auto first = std::ranges::find_if(request.messages, is_user);
      first != request.messages.end()) {
    // A summary may be an assistant message of its own.
    const bool summarized = request.blocks[start].IsSummary();
    transcript.first_user_text = TextOf(request, summarized ? start : first->begin, first->end);
  }
  for (const Message& message : request.messages) {
    if (!is_user(message)) continue;
    transcript.earlier_user_texts.push_back(
        std::exchange(transcript.last_user_text, TextOf(request, message.begin, message.end)));
  }
  for (size_t i = start; i < request.first_message_end && transcript.identity.empty(); ++i) {
    transcript.identity = request.blocks[i].text;
  }
  for (const Block& block : request.blocks) {
    // A screenshot may follow the result's own image.
    const size_t other_images = ReturnsOtherImages(block.action);
    if (block.images.size() > other_images) transcript.screenshot = block.images.back().base64;
  }
  return transcript;
}

// InvokeModel has no pings: only the last event counts.
std::string ChunkFrame(absl::string_view event) {
  constexpr absl::string_view kData = "\ndata: ";
  const absl::string_view json =
      absl::StripSuffix(event.substr(event.rfind(kData) + kData.size()), "\n\n");
  return EventFrame("chunk", JsonObject({{"bytes", Quote(absl::Base64Escape(json))}}));
}

class MessagesResponder : public Responder {
 public:
  MessagesResponder(const Context& context, Address address)
      : context_(context), address_(std::move(address)) {}

  absl::Status Authenticate() const override {
    const HttpRequest& http = context_.http;
    if (address_.platform == Platform::kVertex) return CheckGoogleToken(http);
    if (IsBedrock(address_.platform) && HasSigV4(http)) {
      return CheckSigV4(http, invokes() ? "bedrock" : "bedrock-mantle");
    }
    if (!invokes() && http.headers.contains("x-api-key")) {
      if (http.Header("x-api-key") == context_.api_key) return absl::OkStatus();
      return absl::UnauthenticatedError("invalid x-api-key");
    }
    if (!http.headers.contains("authorization")) {
      return absl::UnauthenticatedError(invokes() ? "Missing Authentication Token"
                                                  : "x-api-key header is required");
    }
    if (http.BearerToken() == context_.api_key) return absl::OkStatus();
    return absl::UnauthenticatedError("Invalid bearer token");
  }

  absl::StatusOr<Accepted> Read(const Json& document, const ElidedBody& body) override {
    ASSIGN_OR_RETURN(request_,
                     ReadRequest(context_.http.headers, document, body, context_.script, address_));
    ASSIGN_OR_RETURN(binding_, CheckSignatures(request_));
    const auto thinking = std::ranges::find_if(request_.blocks, &Block::IsThinking);
    if (thinking != request_.blocks.end()) first_thinking_ = thinking->path;
    return Accepted{TranscriptOf(request_), request_.stream, request_.images};
  }

  int64_t RatedTokens() const override {
    return TokensBeyondCache(context_.cache, request_, SteadyNow());
  }

  absl::StatusOr<Rendering> Render(const Cue& cue) override {
    const InputUsage input = UseCache(context_.cache, request_, SteadyNow());
    const Answer answer(request_, binding_, input, cue);
    return Rendering{request_.stream ? answer.Events() : std::vector{answer.Whole()}, input,
                     answer.output_tokens()};
  }

  ErrorReply Describe(const Failure& failure) const override {
    Failure worded = failure;
    if (failure.code == kStaleSignature) worded.message = StaleSignatureMessage(first_thinking_);
    return DescribeError(worded, address_.platform, request_id_);
  }

  Headers UsualHeaders(const Allowances& allowances) const override {
    Headers headers = {{invokes() ? "x-amzn-requestid" : "request-id", request_id_}};
    const auto add = [&](const std::string& name, const std::optional<Allowance>& allowance) {
      if (!allowance || address_.platform != Platform::kAnthropic) return;
      const std::string start = absl::StrCat("anthropic-ratelimit-", name);
      headers[start + "-limit"] = absl::StrCat(allowance->limit);
      headers[start + "-remaining"] = absl::StrCat(allowance->remaining);
      headers[start + "-reset"] = absl::FormatTime(
          "%Y-%m-%dT%H:%M:%E3SZ", absl::Now() + allowance->until_full, absl::UTCTimeZone());
    };
    add("requests", allowances.requests);
    add("input-tokens", allowances.input_tokens);
    return headers;
  }

  Wire wire() const override {
    const int64_t megabytes = IsBedrock(address_.platform)             ? 20
                              : address_.platform == Platform::kVertex ? 30
                                                                       : 128;
    Wire wire{.max_body_bytes = megabytes << 20};
    if (invokes()) {
      wire.stream_type = "application/vnd.amazon.eventstream";
      wire.framing = ChunkFrame;
    }
    return wire;
  }

 private:
  bool invokes() const { return address_.platform == Platform::kBedrockInvoke; }

  const Context context_;
  const Address address_;
  const std::string request_id_ = "req_" + RandomHex(12);
  Request request_;
  Binding binding_;
  std::string first_thinking_ = "messages.1.content.0";
};

}  // namespace

std::unique_ptr<Responder> NewResponder(const Context& context, const Address& address) {
  return std::make_unique<MessagesResponder>(context, address);
}

}  // namespace steadyhand::stand_in::anthropic
