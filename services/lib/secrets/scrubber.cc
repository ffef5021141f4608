#include "services/lib/secrets/scrubber.h"

#include <algorithm>
#include <cstring>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/percent.h"
#include "services/lib/base/text.h"
#include "services/lib/secrets/texts.h"
#include "services/lib/secrets/totp.h"

namespace steadyhand::secrets {
namespace {

std::string WithSmallHexDigits(std::string encoded) {
  for (size_t at = 0; (at = encoded.find('%', at)) != std::string::npos; at += 3) {
    for (const size_t digit : {at + 1, at + 2})
      encoded[digit] = absl::ascii_tolower(encoded[digit]);
  }
  return encoded;
}

std::vector<std::string> Escapes(const std::string& value) {
  const std::string quoted = Quote(value);
  const std::string encoded = PercentEncodeAllBut(value);
  std::vector<std::string> spellings = {
      value, quoted.substr(1, quoted.size() - 2), encoded,
      absl::StrReplaceAll(PercentEncodeAllBut(value, "*-._ "), {{" ", "+"}})};
  // As some servers write it, and as a login page carries the URL that was asked for.
  const std::string small = WithSmallHexDigits(encoded);
  spellings.insert(spellings.end(),
                   {small, PercentEncodeAllBut(encoded), PercentEncodeAllBut(small)});
  // As encodeURIComponent does it, and as a browser does in a query and in a path.
  for (const char* kept : {"-._~!*'()", "-._~!$%&()*+,/:;=?@[\\]^`{|}", "-._~!$%&'()*+,/:;=@[]"}) {
    spellings.push_back(PercentEncodeAllBut(value, kept));
  }
  // As a browser writes text and attributes, and as servers do.
  const std::string text = absl::StrReplaceAll(
      value, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\u00a0", "&nbsp;"}});
  spellings.push_back(text);
  spellings.push_back(absl::StrReplaceAll(value, {{"&", "&amp;"}, {"\"", "&quot;"}}));
  for (const char* apostrophe : {"'", "&#39;", "&#x27;"}) {
    spellings.push_back(absl::StrReplaceAll(text, {{"\"", "&quot;"}, {"'", apostrophe}}));
  }
  return spellings;
}

std::vector<std::string> Spellings(const v1::Secret& secret) {
  const std::string& value = secret.value();
  std::vector<std::string> spellings = Escapes(value);
  // A page shows each run of white space as one space.
  const std::string shown =
      absl::StrJoin(absl::StrSplit(value, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()), " ");
  if (!shown.empty() && shown != value) {
    for (std::string& spelling : Escapes(shown)) spellings.push_back(std::move(spelling));
  }
  if (const auto totp = Totp::Parse(value); secret.totp() && totp.ok()) {
    spellings.push_back(totp->base32);
  }
  return spellings;
}

}  // namespace

Secrets WithBrowserValues(Secrets secrets, const v1::BrowserSettings& browser) {
  constexpr size_t kShortestValue = 6;
  const auto add = [&](const std::string& name, const std::string& value) {
    if (value.size() < kShortestValue) return;
    v1::Secret& secret = *secrets.Add();
    secret.set_name(name);
    secret.set_value(value);
  };
  for (const v1::Cookie& cookie : browser.cookies()) add("cookie." + cookie.name(), cookie.value());
  for (const v1::OriginHeader& header : browser.headers()) {
    add("header." + header.name(), header.value());
    // The credential of "Bearer ..." also goes about alone.
    if (absl::EndsWithIgnoreCase(header.name(), "authorization")) {
      add("header." + header.name(), header.value().substr(header.value().find(' ') + 1));
    }
  }
  add("url_token", browser.url_token().value());
  return secrets;
}

Scrubber::Scrubber(const Secrets& secrets) {
  for (const v1::Secret& secret : secrets) {
    if (secret.value().empty()) continue;
    const std::string placeholder = Placeholder(secret.name());
    // It stands for itself, so a value that is part of a name does not break it.
    placeholders_[placeholder] = placeholder;
    for (std::string& spelling : Spellings(secret)) {
      placeholders_.emplace(std::move(spelling), placeholder);
    }
  }
}

std::vector<Scrubber::Match> Scrubber::Find(absl::string_view text) const {
  std::vector<Match> matches;
  for (const auto& [spelling, placeholder] : placeholders_) {
    const size_t first = matches.size();
    for (size_t from = 0; from < text.size();) {
      // Unlike find, memmem stays linear on repetitive text.
      const void* found =
          memmem(text.data() + from, text.size() - from, spelling.data(), spelling.size());
      if (found == nullptr) break;
      const size_t begin = static_cast<const char*>(found) - text.data();
      if (matches.size() == first || matches.back().end <= begin) {
        matches.push_back({begin, 0, &placeholder});
      }
      matches.back().end = begin + spelling.size();
      from = begin + 1;
    }
  }
  std::ranges::sort(matches, [](const Match& a, const Match& b) {
    return a.begin != b.begin ? a.begin < b.begin : a.end > b.end;
  });
  return matches;
}

std::string Scrubber::Scrub(absl::string_view text) const {
  std::string scrubbed;
  size_t done = 0;
  for (const Match& match : Find(text)) {
    if (match.end <= done) continue;
    // Values that overlap each get their placeholder, so that no part of either stays.
    absl::StrAppend(&scrubbed, text.substr(done, std::max(match.begin, done) - done),
                    *match.placeholder);
    done = match.end;
  }
  absl::StrAppend(&scrubbed, text.substr(done));
  return scrubbed;
}

bool Scrubber::ScrubAll(google::protobuf::Message& message) const {
  return !empty() && RewriteTexts(message, [this](absl::string_view text) { return Scrub(text); });
}

size_t Scrubber::OpenEnd(absl::string_view text) const {
  size_t longest = 0;
  for (const auto& [spelling, placeholder] : placeholders_) {
    for (size_t size = std::min(spelling.size() - 1, text.size()); size > longest; --size) {
      if (absl::StartsWith(spelling, text.substr(text.size() - size))) longest = size;
    }
  }
  return longest;
}

size_t Scrubber::OpenStart(absl::string_view text) const {
  size_t longest = 0;
  for (const auto& [spelling, placeholder] : placeholders_) {
    for (size_t size = std::min(spelling.size() - 1, text.size()); size > longest; --size) {
      if (absl::EndsWith(spelling, text.substr(0, size))) longest = size;
    }
  }
  return longest;
}

std::string Scrubber::ScrubMessage(absl::string_view text) const {
  std::vector<std::string> parts = absl::StrSplit(Scrub(text), "...");
  for (size_t i = 0; i + 1 < parts.size(); ++i) parts[i].erase(parts[i].size() - OpenEnd(parts[i]));
  return absl::StrJoin(parts, "...");
}

std::string Scrubber::Release(std::string& pending) const {
  size_t safe = pending.size() - OpenEnd(pending);
  const std::vector<Match> matches = Find(pending);
  for (auto match = matches.rbegin(); match != matches.rend(); ++match) {
    if (match->begin < safe && match->end > safe) safe = match->begin;
  }
  std::string released = Scrub(absl::string_view(pending).substr(0, safe));
  pending.erase(0, safe);
  return released;
}

}  // namespace steadyhand::secrets
