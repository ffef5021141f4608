#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "steadyhand/v1/policy.pb.h"

namespace re2 {
class RE2;
}

namespace steadyhand::executor::browser {

// Whether it is an HTTP or HTTPS URL.
bool IsWebUrl(absl::string_view url);

// Such as "https://example.com:8443", without a default port. Empty unless `url` is a web URL.
std::string OriginOf(absl::string_view url);

// Which documents the browser may load.
class UrlPolicy {
 public:
  explicit UrlPolicy(const std::vector<v1::Patterns>& patterns);

  bool empty() const { return rules_.empty(); }
  // A pattern that is not valid forbids everything.
  bool Allows(const std::string& url) const;

 private:
  using Patterns = std::vector<std::shared_ptr<re2::RE2>>;
  struct Rule {
    Patterns allow;
    Patterns block;
  };

  std::vector<Rule> rules_;
  bool valid_ = true;
};

}  // namespace steadyhand::executor::browser
