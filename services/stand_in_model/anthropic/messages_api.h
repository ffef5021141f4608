#pragma once

#include <cstdint>
#include <string>

#include "services/stand_in_model/anthropic/prompt_cache.h"
#include "services/stand_in_model/http/exchange.h"
#include "services/stand_in_model/script/player.h"

namespace steadyhand::stand_in::anthropic {

// `POST /v1/messages`. Thread-safe.
class MessagesApi {
 public:
  // `player` must outlive this.
  MessagesApi(Player& player, std::string api_key);

  int64_t max_body_bytes() const;
  HttpResponse Respond(const HttpRequest& http);

 private:
  absl::Status Admit(const HttpRequest& http) const;
  absl::Status Play(const HttpRequest& http, const ElidedBody& body, HttpResponse& response);

  Player& player_;
  const std::string api_key_;
  PromptCache cache_;
};

}  // namespace steadyhand::stand_in::anthropic
