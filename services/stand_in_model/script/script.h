#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/stand_in_model/json/node.h"
#include "services/stand_in_model/script/picture.h"

namespace re2 {
class RE2;
}

// What the stand-in is to say, in no provider's format. docs/stand-in-model.md explains each field.
namespace steadyhand::stand_in {

inline constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();
// A request that declares this tool asks for a verdict on a goal.
inline constexpr absl::string_view kVerdictTool = "report_verdict";

// Something to find in a screenshot: a picture if there is one, or else a colour.
struct Target {
  std::string description;
  Pixel color{};
  std::optional<Picture> picture;
  int tolerance = 0;
  Point offset;
  // Whether the point is written as the fields `x` and `y`, and not as two items of a list.
  bool as_fields = false;
};

// Something to copy from what the model has been told.
struct Quotation {
  std::shared_ptr<const re2::RE2> pattern;
  // Whether it is the ref on the line that matches, and not the pattern's first group.
  bool ref = false;
};

struct Call {
  std::string name;
  // Empty for a tool that belongs to no toolset.
  std::string toolset;
  // JSON, in which keys stand for what `targets` and `quotations` will find.
  std::string input;
  std::map<std::string, Target> targets;
  std::map<std::string, Quotation> quotations;
  // Whether `input` is to be sent as it is, well-formed or not.
  bool raw = false;
  // Whether the name and input are a provider's own, and so are not translated.
  bool native = false;

  bool IsForComputer() const { return toolset == "computer"; }
};

struct Reply {
  bool may_think = true;
  std::string thinking;
  std::string text;
  // The inside of a JSON string, sent after `text` with its escapes as they are.
  std::string raw_text;
  std::vector<Call> calls;
  // Empty: whichever fits the content.
  std::string stop_reason;
  // If not empty, the first computer call asks for a person's confirmation with these words.
  std::string safety_check;
};

struct Fault {
  enum class Kind : uint8_t {
    kNone,
    // In place of a reply.
    kStatus,
    kSpendLimit,
    kStaleSignature,
    kHangUp,
    // A different reply.
    kReply,
    kTruncatedCall,
    kUnknownParts,
    // On the reply's way.
    kCut,
    kEarlyEnd,
    kErrorEvent,
    kStall,
    kMalformedSse,
    kMalformedJson,
  };

  Kind kind = Kind::kNone;
  std::string name;
  int64_t times = 1;
  int status = 0;
  std::map<std::string, std::string> headers;
  std::optional<std::string> body;
  std::string message;
  // Negative: counted from the end. Nothing: half of them.
  std::optional<int64_t> after_events;
  absl::Duration duration;
  Reply reply;
};

struct Turn {
  Reply reply;
  int64_t repeat = 1;
  absl::Duration delay;
  std::vector<std::string> must_contain;
  std::vector<std::string> must_not_contain;
  std::vector<Fault> faults;
};

struct Conversation {
  std::string match;
  std::string match_system;
  std::string match_last;
  std::string match_model;
  // What the newest screenshot must show.
  std::optional<Target> match_screen;
  std::shared_ptr<const re2::RE2> capture;
  std::vector<Turn> turns;
};

// These can only lower a provider's own.
struct Limits {
  int64_t body_bytes = kUnlimited;
  int64_t images = kUnlimited;
  int64_t context_tokens = kUnlimited;
};

struct RateLimit {
  int64_t requests = kUnlimited;
  int64_t input_tokens = kUnlimited;
  absl::Duration period = absl::Minutes(1);
};

enum class Coordinates : uint8_t { kGrid, kPixels, kResized };

// The model and the server behind Chat Completions.
struct ChatStyle {
  enum class Calls : uint8_t { kNative, kJson, kXml };

  Coordinates coordinates = Coordinates::kGrid;
  Calls calls = Calls::kNative;
  // Otherwise llama.cpp.
  bool vllm = false;
};

struct Script {
  std::vector<Conversation> conversations;
  // For requests that ask for a verdict on a goal. The last matches every one.
  std::vector<Conversation> verifications;
  Limits limits;
  // Further model ids, each with the known one that it behaves like.
  std::map<std::string, std::string> models;
  uint64_t seed = 0;
  std::vector<Fault> summary_faults;
  RateLimit rate_limit;
  ChatStyle chat;
  absl::Duration token_lifetime = absl::Hours(1);
  bool log_bodies = true;

  // The known model that `id` is to behave like, which is usually itself.
  absl::string_view ModelLike(absl::string_view id) const;
};

// Pictures are read from `folder`. An error names the place in the script.
absl::StatusOr<Script> ParseScript(const std::string& text, const std::filesystem::path& folder);
// The same for a file, with its pictures beside it. An error reads "FILE:LINE: cause".
absl::StatusOr<Script> ReadScript(const std::filesystem::path& path);

// Whether `name` is one of the actions that a model can take on a computer.
bool IsComputerAction(absl::string_view name);
inline constexpr int kComputerActions = 17;

// Whether the image that this tool or action returns is something else than the whole screen.
bool ReturnsOtherImages(absl::string_view name);

}  // namespace steadyhand::stand_in
