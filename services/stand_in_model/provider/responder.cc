#include "services/stand_in_model/provider/responder.h"

#include <algorithm>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/stand_in_model/json/writer.h"

namespace steadyhand::stand_in {
namespace {

using Kind = Fault::Kind;

std::string LoggedUsage(const Rendering& rendering) {
  const InputUsage& input = rendering.input;
  return JsonObject({{"input_tokens", input.uncached},
                     {"cache_creation_input_tokens", input.written_5m + input.written_1h},
                     {"cache_read_input_tokens", input.read},
                     {"output_tokens", rendering.output_tokens}});
}

ErrorReply DescribeFault(const Fault& fault, const Responder& responder) {
  ErrorReply error = responder.Describe(FailureOf(fault));
  // The script's headers are to be the only hint among the headers.
  error.headers.erase("retry-after");
  error.headers.erase("retry-after-ms");
  if (fault.body) {
    error.status = fault.status;
    error.body = *fault.body;
    error.headers = {{"content-type", "text/html"}};
  }
  return error;
}

absl::Status SetReply(const Cue& cue, bool stream, Responder& responder, HttpResponse& response) {
  const absl::StatusOr<Rendering> rendering = responder.Render(cue);
  if (!rendering.ok()) {
    return Annotate(rendering.status(), absl::StrCat("stand-in script, turn ", cue.turn));
  }
  response.notes.usage = LoggedUsage(*rendering);
  ErrorReply error;
  if (cue.fault.kind == Kind::kErrorEvent) {
    error = DescribeFault(cue.fault, responder);
    response.notes.error = error.message;
  }
  if (stream) {
    const Wire wire = responder.wire();
    response.streamed = true;
    response.seed = cue.seed;
    response.headers["content-type"] = std::string(wire.stream_type);
    Deliver(rendering->events, cue.fault, error.event, wire.framing, response);
  } else if (cue.fault.kind == Kind::kErrorEvent) {
    SetError(error, response);
  } else {
    Deliver(rendering->events, cue.fault, "", nullptr, response);
  }
  return absl::OkStatus();
}

absl::Status Perform(const Cue& cue, bool stream, Responder& responder, HttpResponse& response) {
  const Kind kind = cue.fault.kind;
  if (kind == Kind::kHangUp) {
    response.status = 0;
  } else if (kind == Kind::kStatus || kind == Kind::kSpendLimit || kind == Kind::kStaleSignature) {
    SetError(DescribeFault(cue.fault, responder), response);
  } else {
    RETURN_IF_ERROR(SetReply(cue, stream, responder, response));
  }
  response.notes.conversation = cue.conversation;
  response.notes.turn = cue.turn;
  response.notes.fault = cue.fault.name;
  response.delay = cue.delay;
  for (const auto& [name, value] : cue.fault.headers) response.headers[name] = value;
  return absl::OkStatus();
}

absl::Status TakeAllowance(const RateLimit& limit, const Responder& responder,
                           RateLimiter& limiter) {
  const int64_t tokens = limit.input_tokens == kUnlimited ? 0 : responder.RatedTokens();
  const absl::Duration wait = limiter.Take(tokens, SteadyNow());
  if (wait == absl::ZeroDuration()) return absl::OkStatus();
  return WithRetryDelay(absl::ResourceExhaustedError("This request would exceed your rate limit"),
                        absl::Ceil(wait, absl::Milliseconds(1)));
}

absl::Status Play(const HttpRequest& http, const ElidedBody& body, Responder& responder,
                  Player& player, RateLimiter& limiter, HttpResponse& response) {
  const Script& script = player.script();
  if (http.body_bytes > std::min(responder.wire().max_body_bytes, script.limits.body_bytes) ||
      http.body_bytes > std::ssize(http.body)) {
    return absl::OutOfRangeError("Request exceeds the maximum allowed number of bytes");
  }
  RETURN_IF_ERROR(responder.Authenticate());
  const absl::StatusOr<Document> document = ParseJson(body.text());
  if (!document.ok()) return Annotate(document.status(), "The request body is not valid JSON");
  Notes& notes = response.notes;
  if (absl::Status left_to_the_responder; notes.model.empty()) {
    notes.model = std::string(Node(**document, left_to_the_responder)["model"].String());
  }
  ASSIGN_OR_RETURN(Accepted accepted, responder.Read(**document, body));
  accepted.transcript.model = notes.model;
  notes.images = accepted.images;
  notes.summary = accepted.transcript.AsksForSummary();
  RETURN_IF_ERROR(TakeAllowance(script.rate_limit, responder, limiter));
  ASSIGN_OR_RETURN(const Cue cue, player.Next(accepted.transcript));
  return Perform(cue, accepted.stream, responder, response);
}

}  // namespace

HttpResponse Respond(const HttpRequest& http, const std::string& model, Responder& responder,
                     Player& player, RateLimiter& limiter) {
  HttpResponse response{.notes = {.model = model, .for_model = true}};
  const ElidedBody body(http.body, responder.wire().takes_web_safe_base64);
  if (player.script().log_bodies) response.notes.elided_body = body.text();
  if (const absl::Status error = Play(http, body, responder, player, limiter, response);
      !error.ok()) {
    SetError(responder.Describe(FailureOf(error)), response);
  }
  response.headers.merge(responder.UsualHeaders(limiter.Remaining(SteadyNow())));
  return response;
}

}  // namespace steadyhand::stand_in
