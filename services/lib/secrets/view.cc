#include "services/lib/secrets/view.h"

#include <algorithm>

#include <absl/strings/match.h>

#include "services/lib/base/masking.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/secrets/texts.h"
#include "services/lib/session/stored_request.h"

namespace steadyhand::secrets {

View::View(const v1::ApiKey& key) : masks_(std::ranges::count(key.roles(), v1::ROLE_AUDIT) == 0) {}

void View::Mask(google::protobuf::Message& message) const {
  if (masks_) RewriteTexts(message, MaskCredentials);
}

absl::StatusOr<bool> View::MasksBlob(absl::string_view media_type) const {
  if (!masks_) return false;
  if (media_type == "text/event-stream" || media_type == "application/vnd.amazon.eventstream" ||
      media_type == kStoredRequestMediaType) {
    return WithReason(
        absl::PermissionDeniedError(
            "a model's request or raw stream cannot be masked, so it needs the role audit"),
        reasons::kRoleMissing);
  }
  return absl::StartsWith(media_type, "text/") || media_type == "application/json";
}

}  // namespace steadyhand::secrets
