#include "services/stand_in_model/http/delivery.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace steadyhand::stand_in {
namespace {

bool ContinuesCharacter(char byte) { return (static_cast<uint8_t>(byte) & 0xc0) == 0x80; }

// Longer input gets longer pieces, which keeps their number in the hundreds.
size_t RandomLength(size_t usual, size_t total, std::mt19937_64& random) {
  return 1 + random() % std::max(usual, total / 100);
}

size_t EventsBefore(const Fault& fault, size_t events) {
  const auto count = static_cast<int64_t>(events);
  const int64_t wanted = fault.after_events.value_or(count / 2);
  return std::clamp<int64_t>(wanted < 0 ? count + wanted : wanted, 0, count - 1);
}

}  // namespace

std::string SseEvent(absl::string_view name, absl::string_view data) {
  return absl::StrCat(name.empty() ? "" : absl::StrCat("event: ", name, "\n"), "data: ", data,
                      "\n\n");
}

void Deliver(std::vector<std::string> events, const Fault& fault, const std::string& error_event,
             Framing framing, HttpResponse& response) {
  const auto struck = events.begin() + static_cast<ptrdiff_t>(EventsBefore(fault, events.size()));
  if (fault.kind == Fault::Kind::kMalformedJson) struck->erase(struck->rfind('}'), 1);
  if (framing != nullptr) std::ranges::transform(events, events.begin(), framing);
  std::string& body = response.body;
  body = absl::StrJoin(events, "");
  const size_t at = absl::StrJoin(events.begin(), struck, "").size();
  switch (fault.kind) {
    case Fault::Kind::kCut:
      response.break_at = at + struck->size() / 2;
      response.cut = true;
      break;
    case Fault::Kind::kStall:
      response.break_at = at;
      response.stall = fault.duration;
      break;
    case Fault::Kind::kEarlyEnd:
      body.resize(at);
      break;
    case Fault::Kind::kErrorEvent:
      body.replace(at, std::string::npos, error_event);
      break;
    case Fault::Kind::kMalformedSse:
      body.replace(at, std::string::npos, "<html>\xff\xfe Bad Gateway</html>\n\ndata\nevent");
      break;
    default:
      break;
  }
}

std::vector<absl::string_view> SplitAwkwardly(absl::string_view bytes, std::mt19937_64& random) {
  std::vector<absl::string_view> pieces;
  for (const size_t total = bytes.size(); !bytes.empty();) {
    size_t length = std::min(bytes.size(), RandomLength(160, total, random));
    const bool at_line_end = random() % 4 == 0;
    for (size_t i = length - 1; i > 0; --i) {
      if (ContinuesCharacter(bytes[i]) || (at_line_end && bytes[i] == '\n')) {
        length = i;
        break;
      }
    }
    pieces.push_back(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return pieces;
}

std::vector<absl::string_view> SplitText(absl::string_view text, std::mt19937_64& random) {
  std::vector<absl::string_view> pieces;
  for (const size_t total = text.size(); !text.empty();) {
    size_t length = std::min(text.size(), RandomLength(24, total, random));
    while (length < text.size() && ContinuesCharacter(text[length])) ++length;
    pieces.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return pieces;
}

}  // namespace steadyhand::stand_in
