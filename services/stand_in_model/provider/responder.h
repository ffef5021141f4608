#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/stand_in_model/http/delivery.h"
#include "services/stand_in_model/http/exchange.h"
#include "services/stand_in_model/json/elided_body.h"
#include "services/stand_in_model/provider/failure.h"
#include "services/stand_in_model/provider/prefix_store.h"
#include "services/stand_in_model/provider/rate_limiter.h"
#include "services/stand_in_model/provider/usage.h"
#include "services/stand_in_model/script/player.h"

namespace steadyhand::stand_in {

// What every provider's responder works from. All of it outlives the responder.
struct Context {
  const HttpRequest& http;
  const Script& script;
  const std::string& api_key;
  PrefixStore& cache;
};

// How a provider's requests and streams travel.
struct Wire {
  int64_t max_body_bytes = kUnlimited;
  bool takes_web_safe_base64 = false;
  absl::string_view stream_type = "text/event-stream; charset=utf-8";
  Framing framing = nullptr;
};

struct Accepted {
  Transcript transcript;
  bool stream = false;
  int64_t images = 0;
};

struct Rendering {
  // Server-sent events, or the whole body as one.
  std::vector<std::string> events;
  InputUsage input;
  int64_t output_tokens = 0;
};

// One provider's side of one request. `Respond` calls the first four in order, until one fails.
class Responder {
 public:
  virtual ~Responder() = default;

  virtual absl::Status Authenticate() const = 0;
  // Refuses what the service would refuse. The arguments outlive every later call but `Describe`.
  virtual absl::StatusOr<Accepted> Read(const Json& document, const ElidedBody& body) = 0;
  // The input tokens that count toward a rate limit.
  virtual int64_t RatedTokens() const = 0;
  // Also fills the cache. Fails if the provider has no way to say what the script asks for.
  virtual absl::StatusOr<Rendering> Render(const Cue& cue) = 0;

  virtual ErrorReply Describe(const Failure& failure) const = 0;
  // What every answer carries: a request id, and rate headers.
  virtual Headers UsualHeaders(const Allowances& /*allowances*/) const { return {}; }
  virtual Wire wire() const { return {}; }
};

// Answers a request from the script, faults and rate limits included. `model` is the id in the
// URL, or empty if it is in the body.
HttpResponse Respond(const HttpRequest& http, const std::string& model, Responder& responder,
                     Player& player, RateLimiter& limiter);

}  // namespace steadyhand::stand_in
