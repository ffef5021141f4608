#include "services/stand_in_model/anthropic/messages_api.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/stand_in_model/anthropic/answer.h"
#include "services/stand_in_model/anthropic/signatures.h"
#include "services/stand_in_model/http/delivery.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr int64_t kMaxBodyBytes = int64_t{128} << 20;

struct ErrorKind {
  int status;
  absl::string_view type;
  absl::string_view message;
};

ErrorKind KindOf(int status) {
  static constexpr ErrorKind kKinds[] = {
      {401, "authentication_error", "invalid x-api-key"},
      {402, "billing_error", "There is a problem with your billing"},
      {403, "permission_error", "Your API key does not have permission to use this resource"},
      {404, "not_found_error", "Not found"},
      {408, "timeout_error", "Request timed out"},
      {409, "conflict_error", "Conflict"},
      {413, "request_too_large", "Request exceeds the maximum allowed number of bytes"},
      {429, "rate_limit_error", "This request would exceed your rate limit"},
      {504, "timeout_error", "Request timed out"},
      {529, "overloaded_error", "Overloaded"},
  };
  for (const ErrorKind& kind : kKinds) {
    if (kind.status == status) return kind;
  }
  if (status >= 500) return {status, "api_error", "Internal server error"};
  return {status, "invalid_request_error", "Invalid request"};
}

int HttpStatusOf(const absl::Status& error) {
  if (absl::IsUnauthenticated(error)) return 401;
  if (absl::IsNotFound(error)) return 404;
  return absl::IsOutOfRange(error) ? 413 : 400;
}

// Returns the error's JSON, and notes it for the log. An empty message is the status's usual one.
std::string DescribeError(int status, absl::string_view message, absl::string_view error_code,
                          HttpResponse& response) {
  const ErrorKind kind = KindOf(status);
  response.notes.error = std::string(message.empty() ? kind.message : message);
  return absl::StrCat(
      R"({"type":"error","error":{"type":")", kind.type, R"(","message":)",
      Quote(response.notes.error),
      error_code.empty() ? "" : absl::StrCat(R"(,"details":{"error_code":")", error_code, "\"}"),
      R"(},"request_id":")", response.headers["request-id"], "\"}");
}

void SetError(int status, absl::string_view message, absl::string_view error_code,
              HttpResponse& response) {
  response.status = status;
  response.body = DescribeError(status, message, error_code, response);
}

// Returns whether the fault takes the place of a reply.
bool FailInstead(const Fault& fault, const Request& request, HttpResponse& response) {
  switch (fault.kind) {
    case Fault::Kind::kStatus:
      SetError(fault.status, fault.message, "", response);
      if (fault.body) {
        response.body = *fault.body;
        response.headers["content-type"] = "text/html";
      }
      return true;
    case Fault::Kind::kSpendLimit:
      SetError(429, "You have reached your spend limit", "enforced_spend_limit_reached", response);
      return true;
    case Fault::Kind::kStaleSignature: {
      const auto block = std::ranges::find_if(request.blocks, &Block::IsThinking);
      const std::string path = block == request.blocks.end() ? "messages.1.content.0" : block->path;
      SetError(400, StaleSignatureMessage(path), "", response);
      return true;
    }
    case Fault::Kind::kHangUp:
      response.status = 0;
      return true;
    default:
      return false;
  }
}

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
                        .replies = request.assistant_messages};
  const auto is_user = [](const Message& message) { return message.role == "user"; };
  if (const auto first = std::ranges::find_if(request.messages, is_user);
      first != request.messages.end()) {
    const auto last = std::find_if(request.messages.rbegin(), request.messages.rend(), is_user);
    transcript.first_user_text = TextOf(request, first->begin, first->end);
    transcript.last_user_text = TextOf(request, last->begin, last->end);
  }
  for (size_t i = start; i < request.first_message_end && transcript.identity.empty(); ++i) {
    transcript.identity = request.blocks[i].text;
  }
  for (const Block& block : request.blocks) {
    // A screenshot may follow the result's own image.
    const size_t other_images = IsAnyOf(block.action, {"zoom", "str_replace_based_edit_tool"});
    if (block.images.size() > other_images) transcript.screenshot = block.images.back().base64;
  }
  return transcript;
}

void SetAnswer(const Answer& answer, const Cue& cue, bool stream, HttpResponse& response) {
  response.notes.usage = answer.Usage();
  const bool gives_up = cue.fault.kind == Fault::Kind::kErrorEvent;
  const std::string error =
      gives_up ? DescribeError(cue.fault.status, cue.fault.message, "", response) : "";
  if (stream) {
    response.streamed = true;
    response.seed = cue.seed;
    response.headers["content-type"] = "text/event-stream; charset=utf-8";
    Deliver(answer.Events(), cue.fault, "event: error\ndata: " + error + "\n\n", response);
  } else {
    if (gives_up) response.status = cue.fault.status;
    Deliver({answer.Whole()}, cue.fault, error, response);
  }
}

}  // namespace

MessagesApi::MessagesApi(Player& player, std::string api_key)
    : player_(player), api_key_(std::move(api_key)) {}

int64_t MessagesApi::max_body_bytes() const {
  return std::min(kMaxBodyBytes, player_.script().limits.body_bytes);
}

HttpResponse MessagesApi::Respond(const HttpRequest& http) {
  HttpResponse response;
  response.headers["request-id"] = "req_" + RandomHex(12);
  const ElidedBody body(http.body);
  response.notes.elided_body = body.text();
  if (const absl::Status error = Play(http, body, response); !error.ok()) {
    SetError(HttpStatusOf(error), error.message(), ReasonOf(error), response);
  }
  return response;
}

absl::Status MessagesApi::Admit(const HttpRequest& http) const {
  if (http.method != "POST" || http.path != "/v1/messages") {
    return absl::NotFoundError("Not found: the stand-in serves only POST /v1/messages");
  }
  if (http.body_bytes > max_body_bytes()) return absl::OutOfRangeError(KindOf(413).message);
  if (const auto key = http.headers.find("x-api-key"); key != http.headers.end()) {
    if (key->second == api_key_) return absl::OkStatus();
    return absl::UnauthenticatedError(KindOf(401).message);
  }
  const auto token = http.headers.find("authorization");
  if (token == http.headers.end())
    return absl::UnauthenticatedError("x-api-key header is required");
  if (token->second == "Bearer " + api_key_) return absl::OkStatus();
  return absl::UnauthenticatedError("Invalid bearer token");
}

absl::Status MessagesApi::Play(const HttpRequest& http, const ElidedBody& body,
                               HttpResponse& response) {
  RETURN_IF_ERROR(Admit(http));
  const absl::StatusOr<Document> document = ParseJson(body.text());
  if (!document.ok()) return Annotate(document.status(), "The request body is not valid JSON");
  ASSIGN_OR_RETURN(Request request, ReadRequest(http.headers, **document, body, player_.script()));
  response.notes.images = request.images;
  ASSIGN_OR_RETURN(const Binding binding, CheckSignatures(request));
  ASSIGN_OR_RETURN(const Cue cue, player_.Next(TranscriptOf(request)));

  response.notes.turn = cue.turn;
  response.notes.fault = cue.fault.name;
  response.delay = cue.delay;
  if (!FailInstead(cue.fault, request, response)) {
    const Answer answer(request, binding, cache_.Use(request, SteadyNow()), cue);
    SetAnswer(answer, cue, request.stream, response);
  }
  for (const auto& [name, value] : cue.fault.headers) response.headers[name] = value;
  return absl::OkStatus();
}

}  // namespace steadyhand::stand_in::anthropic
