#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace steadyhand::policy {

struct Url {
  std::string as_written;
  // As a browser would read it: "HTTP:\\me@Example.com." is "http://example.com/".
  std::string plain;
  // False for a word such as "report.pdf", which is more likely something else.
  bool certain = true;
};

// The URLs in a text, with a scheme or without.
std::vector<Url> FindUrls(absl::string_view text);

}  // namespace steadyhand::policy
