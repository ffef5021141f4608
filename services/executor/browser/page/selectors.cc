#include "services/executor/browser/page/selectors.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "services/executor/browser/page/accessibility.h"
#include "services/lib/base/status.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxSelectorBytes = 4096;
constexpr size_t kMaxCandidatesListed = 10;

struct Candidate {
  DocumentPtr document;
  // One of the two is known.
  std::optional<int> index;
  int node = 0;
  bool exact = true;

  absl::StatusOr<Element> ToElement() const {
    if (index) return Element{document, *index};
    return document->Adopt(node);
  }
};

// Returns whether there were quotes.
bool Unquote(std::string& text) {
  text = std::string(absl::StripAsciiWhitespace(text));
  if (text.size() < 2 || text.front() != text.back() || (text[0] != '"' && text[0] != '\'')) {
    return false;
  }
  text = text.substr(1, text.size() - 2);
  return true;
}

absl::Status NotASelector(const Page& page, const std::string& selector) {
  return absl::InvalidArgumentError(
      absl::StrCat(page.settings().Quoted(selector),
                   " is not a selector. Use CSS, text=Refund or role=button[name=Save]."));
}

absl::Status AddByScript(const DocumentPtr& document, const char* kind, const std::string& query,
                         std::vector<Candidate>& candidates) {
  ASSIGN_OR_RETURN(const Json answer, document->Run("select", {Json(kind), Json(query)}));
  if (FlagMember(answer, "invalid")) return NotASelector(document->page(), query);
  for (const Json& found : Member(answer, "found")) {
    if (!found.contains("frame")) {
      candidates.push_back({document, IntMember(found, "index"), 0, FlagMember(found, "exact")});
      continue;
    }
    ASSIGN_OR_RETURN(const DocumentPtr inner, document->Enter(found));
    if (inner != nullptr) RETURN_IF_ERROR(AddByScript(inner, kind, query, candidates));
  }
  return absl::OkStatus();
}

absl::Status AddByRole(Page& page, const std::string& role, const std::string& name,
                       std::vector<Candidate>& candidates) {
  ASSIGN_OR_RETURN(const std::vector<Landmark> landmarks, ReadLandmarks(page));
  const std::string wanted = absl::AsciiStrToLower(name);
  for (const Landmark& landmark : landmarks) {
    const std::string has = absl::AsciiStrToLower(landmark.name);
    if (!absl::EqualsIgnoreCase(landmark.role, role) || !absl::StrContains(has, wanted)) continue;
    candidates.push_back(
        {landmark.document, std::nullopt, landmark.node, wanted.empty() || has == wanted});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Candidate>> CandidatesFor(Page& page, const std::string& selector) {
  static const LazyRE2 kRole = {R"((?s)role=\s*([\w-]+)\s*(?:\[\s*name\s*=(.*)\])?\s*)"};
  std::vector<Candidate> candidates;
  std::string role;
  std::string text;
  bool only_exact = false;
  if (selector.size() > kMaxSelectorBytes) return NotASelector(page, selector);
  if (RE2::FullMatch(selector, *kRole, &role, &text)) {
    only_exact = Unquote(text);
    RETURN_IF_ERROR(AddByRole(page, role, text, candidates));
  } else {
    const bool by_text = selector.starts_with("text=");
    text = std::string(absl::StripPrefix(selector, by_text ? "text=" : "css="));
    only_exact = by_text && Unquote(text);
    if (text.empty()) return NotASelector(page, selector);
    ASSIGN_OR_RETURN(const DocumentPtr top, Document::OfMainFrame(page));
    RETURN_IF_ERROR(AddByScript(top, by_text ? "text" : "css", text, candidates));
  }
  // "Save" means the button that says just that, even beside one that says "Save as".
  if (only_exact || std::ranges::any_of(candidates, &Candidate::exact)) {
    std::erase_if(candidates, [](const Candidate& one) { return !one.exact; });
  }
  return candidates;
}

absl::StatusOr<std::string> ListOf(const std::vector<Candidate>& candidates, Refs& refs) {
  std::string list;
  for (size_t i = 0; i < std::min(candidates.size(), kMaxCandidatesListed); ++i) {
    ASSIGN_OR_RETURN(const Element element, candidates[i].ToElement());
    ASSIGN_OR_RETURN(const int node, element.Node());
    absl::StrAppend(&list, i == 0 ? "" : "; ", i + 1, ": ", element.Describe(), " [",
                    refs.Name(*element.document, node), "]");
  }
  return list + (candidates.size() > kMaxCandidatesListed ? "; and more" : "");
}

}  // namespace

absl::StatusOr<Element> Select(Page& page, Refs& refs, const std::string& selector, int match) {
  if (match < 0) return absl::InvalidArgumentError("`match` counts from 1.");
  ASSIGN_OR_RETURN(const std::vector<Candidate> candidates, CandidatesFor(page, selector));
  const std::string quoted = page.settings().Quoted(selector);
  if (candidates.empty()) return absl::NotFoundError("Nothing matches " + quoted + ".");
  if (static_cast<size_t>(match) > candidates.size()) {
    return absl::NotFoundError(
        absl::StrCat(quoted, " has no match ", match, ", only ", candidates.size(), "."));
  }
  if (match > 0 || candidates.size() == 1) return candidates[std::max(match, 1) - 1].ToElement();
  ASSIGN_OR_RETURN(const std::string list, ListOf(candidates, refs));
  return absl::InvalidArgumentError(absl::StrCat(quoted, " matches ", candidates.size(),
                                                 " elements: ", list,
                                                 ". Choose one with `match`, or by its ref."));
}

}  // namespace steadyhand::executor::browser
