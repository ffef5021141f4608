#include "services/lib/base/masking.h"

#include <algorithm>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

namespace steadyhand {
namespace {

// A longer line is not streamed to its end.
constexpr size_t kMaxStreamedLineBytes = 16 << 10;

// In each alternative, the one group is the credential. All but a private key lie within a line,
// and one that is cut off still matches, so that more text never changes what was masked before.
std::string CredentialPattern() {
  const std::string field =
      R"((?i:pass(?:word|wd|phrase|code)|secret(?:[_-]?(?:access[_-]?)?key)?|token|api[_ -]?key))";
  // A JSON escape such as \n ends in a letter, and is a boundary too.
  const std::string start = R"((?:\b|\\[nrt]))";
  return absl::StrCat(
      // Matched so that "secret:" in it is not taken for a field.
      R"(\{\{secret:[\w.-]*\}\}|)",
      // One without its end stops before a quotation mark, and before the escape of one.
      R"((-----BEGIN [A-Z ]*PRIVATE KEY-----(?:-?(?:[^"\\-]|\\[^"]))*)"
      R"((?:-----END [A-Z ]*(?:-----)?)?)|)",
      start,
      R"(((?:sk-|[sr]k_(?:live|test)_|shk_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|npm_|hf_))"
      R"([\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|)"
      R"((?i:bearer) +([\w.~+/=-]{16,})|(?i:authorization: *basic) +([\w+/=]+)|)"
      R"(://[^\s/:@"\\]*:([^\s/@"\\]+)@|)"
      R"([?&#](?:[\w-]*)",
      field, R"(|(?i:key|code|auth|pwd|sig|[\w-]*signature))=([^\s&#"'\\]+)|)",
      // "password": "...", in JSON and in JSON within a JSON string.
      field, R"("[ \t]*:[ \t]*"((?:[^"\\\n]|\\.)+)|)",                   //
      field, R"((?:\\")?[ \t]*[:=][ \t]*\\"((?:[^"\\\n]|\\[^"\n])+)|)",  //
      // In the rest, a quotation mark after a bare colon could be the end of a JSON string.
      field, R"([ \t]*[:=][ \t]*"([^"\\\n,:}\]\s][^"\\\n]*)|)",  //
      field, R"('?[ \t]*[:=][ \t]*'([^'"\\\n]+)|)",              //
      field, R"([ \t]*[:=][ \t]*([^\s"'\\]+)|)",
      R"((?i:password is|--password) +(?:\\?"|')?([^\s"'\\,:}\]][^\s"'\\]*))");
}

const RE2& Credential() {
  // Never destroyed: threads log while the program exits.
  static const RE2* const kPattern = new RE2(CredentialPattern(), RE2::Latin1);
  return *kPattern;
}

}  // namespace

std::string MaskCredentials(absl::string_view text) {
  const RE2& pattern = Credential();
  const re2::StringPiece whole(text.data(), text.size());
  std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
  std::string masked;
  size_t done = 0;
  for (size_t from = 0; pattern.Match(whole, from, text.size(), RE2::UNANCHORED, groups.data(),
                                      static_cast<int>(groups.size()));) {
    from = groups[0].data() + groups[0].size() - text.data();
    const auto found = std::find_if(groups.begin() + 1, groups.end(),
                                    [](const re2::StringPiece& group) { return !group.empty(); });
    if (found == groups.end()) continue;
    const size_t begin = found->data() - text.data();
    if (absl::StartsWith(text.substr(begin), "{{secret:")) continue;
    absl::StrAppend(&masked, text.substr(done, begin - done), "[masked]");
    done = begin + found->size();
  }
  absl::StrAppend(&masked, text.substr(done));
  return masked;
}

std::string MaskingStream::Add(absl::string_view piece) {
  if (text_.size() > kMaxStreamedLineBytes) return "";
  absl::StrAppend(&text_, piece);
  // The head of a private key has spaces in it, and is known only when whole.
  if (absl::StrContains(text_, "-----BEGIN")) return "";
  std::string shown = Show(text_.find_last_of(" \t\n") + 1);
  const size_t line = text_.rfind('\n') + 1;
  shown_ -= std::min(shown_, MaskCredentials(absl::string_view(text_).substr(0, line)).size());
  text_.erase(0, line);
  return shown;
}

std::string MaskingStream::Flush() {
  std::string shown = text_.size() > kMaxStreamedLineBytes ? "" : Show(text_.size());
  *this = {};
  return shown;
}

std::string MaskingStream::Show(size_t bytes) {
  std::string masked = MaskCredentials(absl::string_view(text_).substr(0, bytes));
  masked.erase(0, shown_);
  shown_ += masked.size();
  return masked;
}

}  // namespace steadyhand
