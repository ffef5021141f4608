#include "services/recorder/store/new_event.h"

#include <absl/strings/str_cat.h>
#include <google/protobuf/util/time_util.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/names.h"
#include "services/lib/session/summary.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

using google::protobuf::util::TimeUtil;

bool IsFinal(v1::SessionState state) {
  return state == v1::SESSION_STATE_SUCCEEDED || state == v1::SESSION_STATE_FAILED ||
         state == v1::SESSION_STATE_CANCELLED;
}

absl::Status CheckEvent(const v1::Event& event) {
  if (event.min_reader_version() > kReaderVersion) {
    return absl::UnavailableError(
        absl::StrCat("the event needs a reader of version ", event.min_reader_version(),
                     ", and this recorder is of version ", kReaderVersion));
  }
  RETURN_IF_ERROR(CheckSessionName(event.session()));
  if (event.sequence() < 1) return absl::InvalidArgumentError("an event's sequence starts at 1");
  if (event.time().seconds() < TimeUtil::kTimestampMinSeconds ||
      event.time().seconds() > TimeUtil::kTimestampMaxSeconds) {
    return absl::InvalidArgumentError("an event's time is out of range");
  }
  if (!event.hash().empty()) {
    return absl::InvalidArgumentError("an event's bytes must not hold its own hash");
  }
  if (event.has_session_created() != (event.sequence() == 1)) {
    return absl::InvalidArgumentError("a log has SessionCreated at sequence 1, and only there");
  }
  if (event.has_session_ended() && !IsFinal(event.session_ended().state())) {
    return absl::InvalidArgumentError("SessionEnded must name a final state");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<NewEvent> NewEvent::Parse(const std::string& bytes) {
  NewEvent parsed{.bytes = bytes, .hash = Sha256Hex(bytes)};
  if (!parsed.event.ParseFromString(bytes)) {
    return absl::InvalidArgumentError("the bytes are not an Event, or its text is not UTF-8");
  }
  RETURN_IF_ERROR(CheckEvent(parsed.event));
  if (const auto* field = v1::Event::descriptor()->FindFieldByNumber(parsed.event.kind_case())) {
    parsed.kind = field->name();
  }
  return parsed;
}

absl::Status CollectBlobRefs(const google::protobuf::Message& message, NamedBlobs& blobs) {
  return ForEachBlobRef(message, [&](const v1::BlobRef& ref) {
    RETURN_IF_ERROR(CheckSha256(ref.sha256()));
    NamedBlob& named = blobs.try_emplace(ref.sha256(), NamedBlob{ref.size_bytes()}).first->second;
    named.image &= IsImage(ref);
    if (named.size_bytes == ref.size_bytes()) return absl::OkStatus();
    return absl::InvalidArgumentError("blob " + ref.sha256() + " is given two different sizes");
  });
}

}  // namespace steadyhand::recorder
