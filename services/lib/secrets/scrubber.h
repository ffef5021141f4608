#pragma once

#include <map>
#include <string>
#include <vector>

#include "services/lib/secrets/placeholders.h"

namespace steadyhand::secrets {

// `secrets`, and as more of them the values of the browser's cookies, headers and URL token. A
// value of under 6 bytes, such as "en", is left out: it would be found everywhere.
Secrets WithBrowserValues(Secrets secrets, const v1::BrowserSettings& browser);

// Replaces secrets' values with their placeholders. It knows each value as it is, as a page shows
// it, and escaped for JSON, HTML, a URL or a form. Thread-safe.
class Scrubber {
 public:
  explicit Scrubber(const Secrets& secrets);

  bool empty() const { return placeholders_.empty(); }

  std::string Scrub(absl::string_view text) const;
  // Scrubs each of its texts, and returns whether any changed.
  bool ScrubAll(google::protobuf::Message& message) const;

  // For text that somebody else has cut: how many bytes at its end could begin a value, and how
  // many at its start could end one.
  size_t OpenEnd(absl::string_view text) const;
  size_t OpenStart(absl::string_view text) const;
  // Scrubs a message that may quote abbreviated text, as `Abbreviate` marks it.
  std::string ScrubMessage(absl::string_view text) const;

  // For text that arrives in pieces: removes from `pending` all that no later piece can make part
  // of a value, and returns it scrubbed.
  std::string Release(std::string& pending) const;

 private:
  struct Match {
    size_t begin;
    size_t end;
    const std::string* placeholder;
  };
  // By their beginning, and the longest first.
  std::vector<Match> Find(absl::string_view text) const;

  // By the text that they replace.
  std::map<std::string, std::string> placeholders_;
};

}  // namespace steadyhand::secrets
