#include "services/executor/browser/page/refs.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"

namespace steadyhand::executor::browser {
namespace {

// The oldest are forgotten.
constexpr size_t kMaxRefs = 200'000;

}  // namespace

std::string Refs::Name(const Document& document, int node) {
  const auto [entry, added] = numbers_.try_emplace({document.identity(), node}, count_ + 1);
  if (added) places_[++count_] = entry->first;
  if (places_.size() > kMaxRefs) numbers_.erase(places_.extract(places_.begin()).mapped());
  return absl::StrCat("ref_", entry->second);
}

absl::StatusOr<Element> Refs::Find(Page& page, const std::string& ref) const {
  const auto refuse = [&](absl::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat(page.settings().Quoted(ref), " ", why,
                                                   ". Use read_page or find to get current refs."));
  };
  int64_t number = 0;
  if (!ref.starts_with("ref_") || !absl::SimpleAtoi(ref.substr(4), &number) ||
      !places_.contains(number)) {
    return refuse("is not a known ref");
  }
  const auto& [identity, node] = places_.at(number);
  ASSIGN_OR_RETURN(const std::vector<DocumentPtr> documents, Document::All(page));
  for (const DocumentPtr& document : documents) {
    if (document->identity() != identity) continue;
    absl::StatusOr<Element> element = document->Adopt(node);
    if (absl::IsNotFound(element.status())) return refuse("is stale: its element has been removed");
    return element;
  }
  return refuse("is stale: it belongs to a page that this tab does not show");
}

}  // namespace steadyhand::executor::browser
