#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/stand_in_model/anthropic/models.h"
#include "services/stand_in_model/anthropic/platform.h"
#include "services/stand_in_model/http/exchange.h"
#include "services/stand_in_model/json/elided_body.h"
#include "services/stand_in_model/provider/usage.h"
#include "services/stand_in_model/script/script.h"

namespace steadyhand::stand_in::anthropic {

inline constexpr absl::string_view kBindingBeta = "thinking-binding-controls-2026-08-01";
inline constexpr absl::string_view kCompactionBeta = "compact-2026-09-04";

struct Image {
  std::string path;
  // Empty for an image given by URL or file id.
  absl::string_view base64;
  int width = 0;
  int height = 0;
};

// One piece of a prompt: a tool, a block of the system prompt, or a block of a message.
struct Block {
  // "tools", "prompt" for the system prompt, or a message's role.
  absl::string_view role;
  absl::string_view type;
  // As errors name it. Neighbouring messages of one role count as one.
  std::string path;
  // The same for equal JSON, and without the cache marker.
  std::string canonical;
  int64_t tokens = 0;
  // Zero without a cache marker.
  absl::Duration cache_ttl;

  // Of a text or thinking block, or all that a result holds.
  std::string text;
  absl::string_view signature;
  std::vector<Image> images;
  // Of a call, or of the call that a result answers.
  absl::string_view call_id;
  absl::string_view toolset;
  // A call's tool, or its action if that is the legacy computer tool.
  absl::string_view action;
  // A call's input, with its keys in the order sent.
  std::string input;
  // Of a result.
  bool is_error = false;
  int parts = 0;
  bool has_browser_state = false;
  bool opens_tab = false;

  bool IsThinking() const { return type == "thinking" || type == "redacted_thinking"; }
  // From on-demand compaction. The blocks of threshold compaction have no signature.
  bool IsSummary() const { return type == "compaction" && !signature.empty(); }
};

// Neighbouring messages of one role, as the range [begin, end) of a request's blocks.
struct Message {
  absl::string_view role;
  size_t begin = 0;
  size_t end = 0;
};

// A request that the service would accept, as far as can be told without its signatures.
struct Request {
  Platform platform = Platform::kAnthropic;
  bool current_version = false;
  std::set<std::string, std::less<>> betas;
  absl::string_view model_id;
  Model model;
  int64_t max_tokens = 0;
  bool stream = false;
  absl::string_view thinking;
  bool shows_thinking = false;
  bool drops_stale_thinking = false;
  absl::string_view effort;
  absl::string_view speed;
  std::string tool_choice;
  bool forbids_calls = false;
  bool compacts = false;
  absl::string_view first_stop_sequence;
  std::set<std::string, std::less<>> tool_names;
  bool legacy_computer = false;

  // Tools, then the system prompt, then the messages.
  std::vector<Block> blocks;
  std::vector<Message> messages;
  // Both as sent, before neighbours were merged.
  int64_t assistant_messages = 0;
  size_t first_message_end = 0;
  int64_t images = 0;
};

// The result points into `document`, `body` and `address`. An unknown model is NOT_FOUND, and
// anything else that the service refuses is INVALID_ARGUMENT in its words, with any error code as
// the reason.
absl::StatusOr<Request> ReadRequest(const Headers& headers, const Json& document,
                                    const ElidedBody& body, const Script& script,
                                    const Address& address);

}  // namespace steadyhand::stand_in::anthropic
