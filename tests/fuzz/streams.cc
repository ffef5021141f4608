// A streamed reply: as server-sent events, as Bedrock's frames, and as the inside of such a frame.

#include <zlib.h>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/planner/http/reply_stream.h"
#include "services/stand_in_model/cloud/event_stream.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

constexpr absl::string_view kServerSentEvents = "text/event-stream";
constexpr absl::string_view kBedrockFrames = "application/vnd.amazon.eventstream";

// Each event, and then the error if there is one.
std::vector<std::string> EventsIn(absl::string_view media_type,
                                  const std::vector<absl::string_view>& pieces) {
  http::ReplyStream stream(media_type);
  std::vector<std::string> events;
  for (const absl::string_view piece : pieces) {
    const absl::Status status = stream.Feed(piece, [&](absl::string_view event) {
      events.emplace_back(event);
      return absl::OkStatus();
    });
    if (Accepted(status)) continue;
    events.push_back(status.ToString());
    break;
  }
  return events;
}

std::vector<std::string> EventsHoweverCut(absl::string_view media_type, absl::string_view bytes) {
  std::vector<std::string> events = EventsIn(media_type, {bytes});
  Require(EventsIn(media_type, CutUp(bytes)) == events, "cuts change no event");
  return events;
}

std::string FourBytes(size_t number) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::string WithChecksum(const std::string& bytes) {
  return bytes + FourBytes(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

void FuzzStreams(absl::string_view input) {
  EventsHoweverCut(kServerSentEvents, input);
  EventsHoweverCut(kBedrockFrames, input);

  if (!input.empty()) {
    const std::string frame =
        stand_in::EventFrame("chunk", R"({"bytes":)" + Quote(absl::Base64Escape(input)) + "}");
    Require(EventsHoweverCut(kBedrockFrames, frame) == std::vector{std::string(input)},
            "a frame gives its event");
  }

  // A fuzzer would never guess the checksums. The headers end at the first "|".
  const std::string headers = Take(input, '|');
  const std::string prelude =
      WithChecksum(FourBytes(16 + headers.size() + input.size()) + FourBytes(headers.size()));
  EventsHoweverCut(kBedrockFrames, WithChecksum(absl::StrCat(prelude, headers, input)));
}

}  // namespace steadyhand::fuzz
