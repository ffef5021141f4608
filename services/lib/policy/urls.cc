#include "services/lib/policy/urls.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "services/lib/base/text.h"

namespace steadyhand::policy {
namespace {

// Browsers forgive missing or backward slashes after the schemes of the web.
const LazyRE2 kSchemePattern = {
    R"((?i)(\b(?:https?|ftp|wss?):[/\\]*|\b[a-z][a-z0-9+-]*://|\b(?:javascript|view-source):|)"
    R"(\bfile:/|\babout:[a-z]|\bdata:[a-z]*[/,;]))"};
const LazyRE2 kWebSchemePattern = {"https?|ftp|wss?"};
const LazyRE2 kBareHostPattern = {R"([\pL\pN_-]+(?:\.[\pL\pN_-]+)+\.?|(?i:localhost))"};
const LazyRE2 kCertainHostPattern = {
    R"(www\..+|localhost|\d+\.\d+\.\d+\.\d+|)"
    R"(.+\.(?:[a-z]{2}|com|org|net|edu|gov|int|mil|info|biz|app|dev|xyz|cloud|internal|local))"};
// Countries' endings that more often belong to files.
const LazyRE2 kFileNamePattern = {R"([^.]+(?:\.tar)?\.(?:py|sh|md|js|ts|cc|rs|rb|go|gz|xz|db|so))"};
const LazyRE2 kHostWithPathPattern = {R"([^/]*\.[a-z]{2,}(?::\d+)?/.*)"};
// What surrounds a URL in prose and in commands.
constexpr absl::string_view kUrlFences = "\"'`<>()[]{},;|&=";

bool Matches(absl::string_view text, const LazyRE2& pattern) {
  return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), *pattern);
}

std::string PercentDecoded(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      decoded += static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return ToValidUtf8(decoded);
}

// Resolves "." and "..", and begins with a slash.
std::string PlainPath(absl::string_view path) {
  std::vector<std::string> segments;
  if (!path.empty()) path.remove_prefix(1);
  for (const absl::string_view segment : absl::StrSplit(path, absl::ByAnyChar("/\\"))) {
    const std::string decoded = PercentDecoded(segment);
    if (decoded == ".." && !segments.empty()) segments.pop_back();
    if (decoded != "." && decoded != "..") segments.push_back(decoded);
  }
  std::string plain;
  for (const std::string& segment : segments) absl::StrAppend(&plain, "/", segment);
  return plain.empty() ? "/" : plain;
}

// `rest` follows the scheme and its slashes.
std::string PlainUrl(absl::string_view scheme, absl::string_view rest) {
  absl::string_view authority = rest.substr(0, rest.find_first_of("/\\?#"));
  rest.remove_prefix(authority.size());
  authority.remove_prefix(authority.rfind('@') + 1);
  const absl::string_view host = authority.substr(0, authority.rfind(':'));
  absl::string_view port = authority.substr(host.size());
  if (port == (scheme == "http" ? ":80" : ":443")) port = "";
  const absl::string_view path = rest.substr(0, rest.find_first_of("?#"));
  return absl::StrCat(scheme, "://",
                      absl::StripSuffix(absl::AsciiStrToLower(PercentDecoded(host)), "."), port,
                      PlainPath(path), rest.substr(path.size()));
}

void AddUrlWithScheme(absl::string_view text, std::vector<Url>& urls) {
  text = text.substr(0, text.find_last_not_of(kUrlFences) + 1);
  const std::string scheme = absl::AsciiStrToLower(text.substr(0, text.find(':')));
  absl::string_view rest = text.substr(scheme.size() + 1);
  const bool has_host = Matches(scheme, kWebSchemePattern) || absl::StartsWith(rest, "//");
  if (scheme == "file" || !has_host) {
    urls.push_back({std::string(text), absl::StrCat(scheme, ":", rest)});
    return;
  }
  rest.remove_prefix(std::min(rest.find_first_not_of("/\\"), rest.size()));
  if (!rest.empty()) urls.push_back({std::string(text), PlainUrl(scheme, rest)});
}

void AddUrlsWithoutScheme(absl::string_view text, std::vector<Url>& urls) {
  for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar(kUrlFences))) {
    absl::string_view authority = word.substr(0, word.find_first_of("/\\?#"));
    const bool is_mail_address = absl::StrContains(authority, '@') && authority == word;
    authority.remove_prefix(authority.rfind('@') + 1);
    const std::string host = absl::AsciiStrToLower(authority.substr(0, authority.find(':')));
    if (!Matches(host, kBareHostPattern)) continue;
    const absl::string_view name = absl::StripSuffix(host, ".");
    const bool certain = (Matches(name, kCertainHostPattern) && !Matches(name, kFileNamePattern)) ||
                         Matches(absl::AsciiStrToLower(word), kHostWithPathPattern);
    urls.push_back({std::string(word), PlainUrl("https", word), certain && !is_mail_address});
  }
}

// Where the first scheme at or after `from` begins and ends. Both are the word's size if none does.
std::pair<size_t, size_t> FindScheme(absl::string_view word, size_t from) {
  re2::StringPiece found;
  if (!kSchemePattern->Match({word.data(), word.size()}, from, word.size(), RE2::UNANCHORED, &found,
                             1)) {
    return {word.size(), word.size()};
  }
  const auto start = static_cast<size_t>(found.data() - word.data());
  return {start, start + found.size()};
}

}  // namespace

std::vector<Url> FindUrls(absl::string_view text) {
  std::vector<Url> urls;
  for (const absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
    std::pair<size_t, size_t> scheme = FindScheme(word, 0);
    AddUrlsWithoutScheme(word.substr(0, scheme.first), urls);
    // A URL within another, such as the target of a redirection, counts by itself.
    while (scheme.first < word.size()) {
      const std::pair<size_t, size_t> next = FindScheme(word, scheme.second);
      AddUrlWithScheme(word.substr(scheme.first, next.first - scheme.first), urls);
      scheme = next;
    }
  }
  return urls;
}

}  // namespace steadyhand::policy
