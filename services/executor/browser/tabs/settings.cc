#include "services/executor/browser/tabs/settings.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "services/lib/base/text.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor::browser {
namespace {

constexpr int kLongestSide = 4096;

image::Size Bounded(const v1::Size& size, int shortest) {
  return {std::clamp(size.width(), shortest, kLongestSide),
          std::clamp(size.height(), shortest, kLongestSide)};
}

absl::Duration TimeOr(bool given, const google::protobuf::Duration& time, absl::Duration usual) {
  return given ? std::clamp(FromProto(time), absl::ZeroDuration(), absl::Minutes(5)) : usual;
}

}  // namespace

Settings::Settings(const wire::PerformRequest& request, const v1::Size& default_viewport)
    : given(request.browser()),
      viewport(Bounded(given.viewport().width() > 0 ? given.viewport() : default_viewport, 200)),
      image_size(request.page_image_size().width() > 0 ? Bounded(request.page_image_size(), 1)
                                                       : image::Size{}),
      element_timeout(
          TimeOr(given.has_element_timeout(), given.element_timeout(), absl::Seconds(5))),
      navigation_timeout(
          TimeOr(given.has_navigation_timeout(), given.navigation_timeout(), absl::Seconds(30))),
      network_quiet(
          TimeOr(given.has_network_quiet(), given.network_quiet(), absl::Milliseconds(150))),
      settle_timeout(TimeOr(given.has_settle_timeout(), given.settle_timeout(), absl::Seconds(5))),
      url_policy({request.url_patterns().begin(), request.url_patterns().end()}),
      secrets(request.secrets()),
      scrubber(secrets::WithBrowserValues(request.secrets(), given)) {}

bool Settings::Allows(absl::string_view action) const {
  const auto& allowed = given.optional_actions();
  return std::find(allowed.begin(), allowed.end(), action) != allowed.end();
}

std::string Settings::Line(absl::string_view text, size_t max_bytes) const {
  std::string line = Abbreviate(scrubber.Scrub(text), max_bytes - 3);
  std::ranges::replace_if(line, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
  return line;
}

std::string Settings::Quoted(absl::string_view text, size_t max_bytes) const {
  return Quote(Line(text, max_bytes));
}

}  // namespace steadyhand::executor::browser
