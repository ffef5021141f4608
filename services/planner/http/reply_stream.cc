#include "services/planner/http/reply_stream.h"

#include <zlib.h>

#include <array>
#include <map>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include "services/lib/base/big_endian.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/json/json.h"

namespace steadyhand::http {
namespace {

constexpr absl::string_view kEvents = "text/event-stream";
constexpr absl::string_view kFrames = "application/vnd.amazon.eventstream";
constexpr absl::string_view kWhole = "application/json";
// The two lengths and their checksum.
constexpr size_t kPreludeBytes = 12;
constexpr size_t kChecksumBytes = 4;

absl::Status Damaged() { return absl::UnavailableError("a frame of the event stream is damaged"); }

bool EndsInItsChecksum(absl::string_view bytes) {
  const size_t size = bytes.size() - kChecksumBytes;
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), size) ==
         FromBigEndian(bytes.substr(size));
}

absl::StatusOr<std::map<std::string, std::string>> ReadHeaders(absl::string_view bytes) {
  // By type. For bytes and text, the value's length comes first.
  constexpr size_t kStated = SIZE_MAX;
  constexpr std::array<size_t, 10> kValueBytes = {0, 0, 1, 2, 4, 8, kStated, kStated, 8, 16};
  bool cut_short = false;
  const auto take = [&](size_t count) {
    const absl::string_view taken = bytes.substr(0, count);
    cut_short = cut_short || taken.size() < count;
    bytes.remove_prefix(taken.size());
    return taken;
  };
  std::map<std::string, std::string> headers;
  while (!bytes.empty()) {
    const std::string name(take(FromBigEndian(take(1))));
    const size_t type = FromBigEndian(take(1));
    if (type >= kValueBytes.size()) return Damaged();
    const size_t size = kValueBytes.at(type);
    headers[name] = std::string(take(size == kStated ? FromBigEndian(take(2)) : size));
  }
  if (cut_short) return Damaged();
  return headers;
}

// Empty for a frame that holds no event of the model's.
absl::StatusOr<std::string> ReadFrame(absl::string_view frame) {
  const size_t header_bytes = FromBigEndian(frame.substr(4, 4));
  const absl::string_view inside =
      frame.substr(kPreludeBytes, frame.size() - kPreludeBytes - kChecksumBytes);
  if (!EndsInItsChecksum(frame) || header_bytes > inside.size()) return Damaged();
  ASSIGN_OR_RETURN(auto headers, ReadHeaders(inside.substr(0, header_bytes)));
  const absl::StatusOr<Json> payload = ParseObject(inside.substr(header_bytes));
  if (headers[":message-type"] == "exception" || headers[":message-type"] == "error") {
    const std::string message = TextMember(payload.value_or(Json()), "message");
    const Json error = {{"type", ToValidUtf8(headers[":exception-type"] + headers[":error-code"])},
                        {"message", ToValidUtf8(message + headers[":error-message"])}};
    return Json({{"error", error}}).dump();
  }
  if (headers[":event-type"] != "chunk") return "";
  std::string event;
  if (!payload.ok() || !absl::Base64Unescape(TextMember(*payload, "bytes"), &event)) {
    return Damaged();
  }
  return event;
}

}  // namespace

ReplyStream::ReplyStream(absl::string_view media_type) : framed_(media_type == kFrames) {}

absl::string_view ReplyStream::MediaTypeOf(absl::string_view content_type) {
  if (absl::StartsWithIgnoreCase(content_type, kEvents)) return kEvents;
  return absl::StartsWithIgnoreCase(content_type, kFrames) ? kFrames : kWhole;
}

bool ReplyStream::IsStream(absl::string_view media_type) { return media_type != kWhole; }

absl::Status ReplyStream::Feed(absl::string_view bytes,
                               absl::FunctionRef<absl::Status(absl::string_view)> on_event) {
  if (!framed_) return events_.Feed(bytes, on_event);
  pending_.append(bytes.data(), bytes.size());
  absl::string_view rest = pending_;
  while (rest.size() >= kPreludeBytes) {
    const size_t size = FromBigEndian(rest.substr(0, 4));
    if (!EndsInItsChecksum(rest.substr(0, kPreludeBytes)) ||
        size < kPreludeBytes + kChecksumBytes) {
      return Damaged();
    }
    if (size > kMaxEventBytes) return EventTooLarge();
    if (rest.size() < size) break;
    ASSIGN_OR_RETURN(const std::string event, ReadFrame(rest.substr(0, size)));
    rest.remove_prefix(size);
    if (!event.empty()) RETURN_IF_ERROR(on_event(event));
  }
  pending_.erase(0, pending_.size() - rest.size());
  return absl::OkStatus();
}

}  // namespace steadyhand::http
