#pragma once

#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand {

// Replaces what looks like a credential with "[masked]": keys of known shapes, the values of fields
// such as "password", and tokens in URLs. JSON stays well-formed, and a secret's placeholder stays.
std::string MaskCredentials(absl::string_view text);

// The same for text that arrives in pieces. It lags by a word.
class MaskingStream {
 public:
  // Each returns what can now be shown.
  std::string Add(absl::string_view piece);
  std::string Flush();

 private:
  std::string Show(size_t bytes);

  // From the last place that no credential can span.
  std::string text_;
  // How much of its masked form has been returned.
  size_t shown_ = 0;
};

}  // namespace steadyhand
