#pragma once

#include <string>
#include <vector>

#include <absl/time/time.h>

#include "services/executor/browser/tabs/urls.h"
#include "services/lib/image/bitmap.h"
#include "services/lib/secrets/scrubber.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor::browser {

// What the newest batch says about the browser, with defaults for what it leaves out.
struct Settings {
  Settings(const wire::PerformRequest& request, const v1::Size& default_viewport);

  // Whether the session may use an optional action, such as "upload".
  bool Allows(absl::string_view action) const;
  // A page's text, without secrets and control characters, in at most `max_bytes`.
  std::string Line(absl::string_view text, size_t max_bytes) const;
  // The same in quotes, for a message.
  std::string Quoted(absl::string_view text, size_t max_bytes = 200) const;

  v1::BrowserSettings given;
  image::Size viewport;
  // Of screenshots. Empty: their own.
  image::Size image_size;
  absl::Duration element_timeout;
  absl::Duration navigation_timeout;
  absl::Duration network_quiet;
  absl::Duration settle_timeout;
  UrlPolicy url_policy;
  secrets::Secrets secrets;
  secrets::Scrubber scrubber;
};

}  // namespace steadyhand::executor::browser
