#pragma once

#include <deque>
#include <map>
#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand::stand_in {

// A JSON text in which each long base64 value of a "data" key or a data URL has become a short
// label of its size and hash. Screenshots are nearly all of a request: this way they are never
// parsed, copied or logged, yet a changed one still changes the text.
class ElidedBody {
 public:
  // `body` must outlive this. With `web_safe`, the alphabet of URLs counts as base64 too.
  explicit ElidedBody(const std::string& body, bool web_safe = false);

  const std::string& text() const { return text_; }
  // The value that a label stands for. Anything else is returned as it is.
  absl::string_view Restore(absl::string_view label) const;
  // Whether this is a label, or else base64.
  bool IsBase64(absl::string_view value) const;

 private:
  const char* alphabet_;
  std::string text_;
  std::map<std::string, absl::string_view, std::less<>> values_;
  std::deque<std::string> unescaped_;
};

}  // namespace steadyhand::stand_in
