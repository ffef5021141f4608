#include "services/executor/browser/tabs/urls.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <re2/re2.h>

#include "services/lib/policy/urls.h"

namespace steadyhand::executor::browser {
namespace {

// The whole of a web URL in the form that patterns are written for. Its later colons are hidden
// meanwhile, or "http://a.com.ws:81/" would be taken for two URLs, of which the first is a.com's.
std::string PlainWebUrl(absl::string_view url) {
  constexpr char kHiddenColon = '\x01';
  std::string single(url);
  std::replace(single.begin() + single.find(':') + 1, single.end(), ':', kHiddenColon);
  const std::vector<policy::Url> found = policy::FindUrls(single);
  std::string plain = found.empty() ? single : found.front().plain;
  std::ranges::replace(plain, kHiddenColon, ':');
  static const LazyRE2 kDefaultPort = {R"(^(?:(http://[^/]*):80|(https://[^/]*):443)/)"};
  RE2::Replace(&plain, *kDefaultPort, R"(\1\2/)");
  return plain;
}

// They hold what a page itself has made, and nothing is fetched for them.
bool IsMadeLocally(absl::string_view url) {
  return url.empty() || absl::StartsWith(url, "about:") || absl::StartsWith(url, "blob:") ||
         absl::StartsWith(url, "data:") || absl::StartsWith(url, "chrome-error:");
}

}  // namespace

bool IsWebUrl(absl::string_view url) {
  return absl::StartsWithIgnoreCase(url, "http://") || absl::StartsWithIgnoreCase(url, "https://");
}

std::string OriginOf(absl::string_view url) {
  if (!IsWebUrl(url)) return "";
  const std::string plain = PlainWebUrl(url);
  return plain.substr(0, plain.find('/', plain.find("//") + 2));
}

UrlPolicy::UrlPolicy(const std::vector<v1::Patterns>& patterns) {
  const auto compile = [&](const auto& texts) {
    Patterns compiled;
    for (const std::string& text : texts) {
      compiled.push_back(std::make_shared<RE2>(text, RE2::Quiet));
      valid_ = valid_ && compiled.back()->ok();
    }
    return compiled;
  };
  for (const v1::Patterns& one : patterns) {
    if (one.allow().empty() && one.block().empty()) continue;
    rules_.push_back({compile(one.allow()), compile(one.block())});
  }
}

bool UrlPolicy::Allows(const std::string& url) const {
  if (empty() || IsMadeLocally(url)) return true;
  const std::string plain = IsWebUrl(url) ? PlainWebUrl(url) : url;
  std::vector<std::string> forms = {url, plain};
  for (policy::Url& inner : policy::FindUrls(url)) forms.push_back(std::move(inner.plain));
  const auto matches = [](const Patterns& patterns, const std::string& text) {
    return std::ranges::any_of(patterns,
                               [&](const auto& one) { return RE2::PartialMatch(text, *one); });
  };
  for (const Rule& rule : rules_) {
    if (!rule.allow.empty() && !matches(rule.allow, plain)) return false;
    for (const std::string& form : forms) {
      if (matches(rule.block, form)) return false;
    }
  }
  return valid_;
}

}  // namespace steadyhand::executor::browser
