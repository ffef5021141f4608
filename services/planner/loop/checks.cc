#include "services/planner/loop/checks.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "services/lib/base/text.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostQuotedBytes = 1000;

bool Meets(const v1::TextMatch& match, const std::string& text) {
  if (match.has_contains()) return absl::StrContains(text, match.contains());
  if (match.has_pattern()) return RE2::PartialMatch(text, RE2(match.pattern(), RE2::Quiet));
  return text == match.equals() || text == match.equals() + "\n" || text == match.equals() + "\r\n";
}

std::optional<std::string> PageFinding(const v1::PageCheck& page, const v1::ActionResult& result) {
  if (result.outcome() != v1::OUTCOME_DONE) return "The page was not read: " + result.message();
  const auto differs = [](const v1::TextMatch& match, const std::string& text) {
    return match.kind_case() != v1::TextMatch::KIND_NOT_SET && !Meets(match, text);
  };
  const auto finding = [](absl::string_view what, const std::string& text) {
    return absl::StrCat("The page's ", what, " is ", Quote(Abbreviate(text, kMostQuotedBytes)),
                        ", which is not as expected");
  };
  if (differs(page.url(), result.browser().url())) return finding("URL", result.browser().url());
  if (differs(page.title(), result.browser().title()))
    return finding("title", result.browser().title());
  if (page.has_text() && result.next_offset() > 0) {
    return "The page has more text than the 32 KiB that can be compared";
  }
  if (differs(page.text(), result.output())) return finding("text", result.output());
  return std::nullopt;
}

}  // namespace

std::optional<std::string> FindingOf(const v1::Check& check, const v1::ActionResult& result) {
  if (check.has_page()) return PageFinding(check.page(), result);
  const bool of_file = check.has_file();
  const std::string subject =
      of_file ? "The file " + Quote(check.file().path()) : "A checking command";
  const std::string output = Quote(Abbreviate(result.output(), kMostQuotedBytes));
  if (result.outcome() != v1::OUTCOME_DONE) {
    return absl::StrCat(subject,
                        of_file ? " was not read: " : " did not finish: ", result.message());
  }
  if (result.exit_status() != check.command().exit_status()) {
    if (of_file) return absl::StrCat(subject, " cannot be read: ", output);
    return absl::StrCat(subject, " ended with status ", result.exit_status(), " and printed ",
                        output);
  }
  const v1::TextMatch& match = of_file ? check.file().content() : check.command().output();
  if (match.kind_case() == v1::TextMatch::KIND_NOT_SET) return std::nullopt;
  if (result.omitted_output_bytes() > 0) {
    return absl::StrCat(subject, of_file ? " holds" : " printed",
                        " more than the 32 KiB that can be compared");
  }
  if (Meets(match, result.output())) return std::nullopt;
  return absl::StrCat(subject, of_file ? " holds " : " printed ", output,
                      ", which is not as expected");
}

}  // namespace steadyhand::planner
