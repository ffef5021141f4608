// A text with URLs, as a model types it or a page asks for it.

#include "services/lib/policy/urls.h"

#include <absl/strings/match.h>

#include "services/executor/browser/tabs/urls.h"
#include "services/lib/base/text.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {

void FuzzUrls(absl::string_view input) {
  const std::string text = ToValidUtf8(input);
  for (const policy::Url& url : policy::FindUrls(text)) {
    Require(absl::StrContains(text, url.as_written), "a URL is part of the text", url.as_written);
    RequireUtf8(url.plain);
  }

  namespace browser = executor::browser;
  static const browser::UrlPolicy kOnlyOurs = [] {
    v1::Patterns patterns;
    patterns.add_allow(R"(^https://ours\.example/)");
    return browser::UrlPolicy({patterns});
  }();
  Require(browser::OriginOf(text).empty() != browser::IsWebUrl(text), "web URLs have origins");
  const std::string ours = "https://ours.example/" + text;
  RequireSame(browser::OriginOf(ours), "https://ours.example", "a path never changes the origin");
  Require(kOnlyOurs.Allows(ours), "a path never shuts a site out", ours);
  Require(!kOnlyOurs.Allows("https://theirs.example/" + text), "a path never lets a site in", text);
}

}  // namespace steadyhand::fuzz
