#include "services/recorder/store/terms.h"

#include <algorithm>
#include <set>

#include <absl/strings/str_cat.h>

#include "services/lib/base/masking.h"
#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/words.h"

namespace steadyhand::recorder {
namespace {

constexpr size_t kMostWordsOfASession = 1000;
constexpr size_t kMostWordsOfAFilter = 32;
constexpr size_t kMostLabelsOfAFilter = 64;

class Lexicon {
 public:
  explicit Lexicon(const std::string& tenant) : tenant_(tenant) {}

  int64_t Term(const std::string& kind, const std::string& value = "",
               const std::string& more = "") const {
    const std::string digest = DigestOf({tenant_, kind, value, more});
    return static_cast<int64_t>(std::stoull(digest.substr(0, 16), nullptr, 16));
  }
  // The states before the end share a term, so that no step has to touch the index.
  int64_t State(int state) const {
    return Term("state", absl::StrCat(state <= v1::SESSION_STATE_WAITING ? 0 : state));
  }
  int64_t Reason(int reason) const { return Term("reason", absl::StrCat(reason)); }

 private:
  const std::string& tenant_;
};

bool IsUnretried(const v1::Session& session) {
  return HasEnded(session) && session.state() != v1::SESSION_STATE_SUCCEEDED &&
         session.retried_by().empty();
}

Terms Distinct(Terms terms) {
  std::ranges::sort(terms);
  terms.erase(std::ranges::unique(terms).begin(), terms.end());
  return terms;
}

absl::StatusOr<std::set<std::string>> WordsAskedFor(const v1::SessionFilter& filter) {
  std::set<std::string> words;
  AddWords(filter.words(), kMostWordsOfAFilter + 1, words);
  if (words.size() > kMostWordsOfAFilter) {
    return absl::InvalidArgumentError(
        absl::StrCat("filter.words has more than ", kMostWordsOfAFilter, " words"));
  }
  if (words.empty() && !filter.words().empty()) {
    return absl::InvalidArgumentError("filter.words has no letter or digit");
  }
  return words;
}

absl::Status CheckFilter(const v1::SessionFilter& filter) {
  // A condition from a newer API must not be dropped: the filter may say what to resolve.
  if (!v1::SessionFilter::GetReflection()->GetUnknownFields(filter).empty()) {
    return absl::InvalidArgumentError(
        "the filter has fields that this recorder is too old to know");
  }
  for (const int state : filter.states()) {
    if (state != v1::SESSION_STATE_UNSPECIFIED && v1::SessionState_IsValid(state)) continue;
    return absl::InvalidArgumentError(absl::StrCat("filter.states: ", state, " is no state"));
  }
  for (const int reason : filter.failure_reasons()) {
    if (reason != v1::FAILURE_REASON_UNSPECIFIED && v1::FailureReason_IsValid(reason)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("filter.failure_reasons: ", reason, " is no reason"));
  }
  if (filter.labels().size() > kMostLabelsOfAFilter) {
    return absl::InvalidArgumentError(absl::StrCat("filter.labels has ", filter.labels().size(),
                                                   " entries, and the limit is ",
                                                   kMostLabelsOfAFilter));
  }
  return absl::OkStatus();
}

}  // namespace

std::string FailedGoal(const v1::Session& session) {
  const auto& goals = session.spec().goals();
  const int open = session.goals_reached();
  if (session.state() != v1::SESSION_STATE_FAILED || open >= goals.size()) return "";
  return GoalPattern(ReportText(goals[open].task()));
}

Terms TermsOf(const std::string& tenant, const v1::Session& session) {
  const Lexicon lexicon(tenant);
  const v1::SessionSpec& spec = session.spec();
  Terms terms = {lexicon.Term("any"), lexicon.State(session.state()),
                 lexicon.Term("creator", session.creator()),
                 lexicon.Term("model", spec.model().id())};
  for (const auto& [key, value] : spec.labels()) terms.push_back(lexicon.Term("label", key, value));
  // Masked, or a search would tell a reader what the mask hides.
  std::set<std::string> words;
  for (const v1::Goal& goal : spec.goals()) {
    AddWords(MaskCredentials(goal.task()), kMostWordsOfASession, words);
  }
  for (const std::string& word : words) terms.push_back(lexicon.Term("word", word));
  if (session.state() == v1::SESSION_STATE_FAILED) {
    terms.push_back(lexicon.Reason(session.result().failure_reason()));
    terms.push_back(lexicon.Term("failed goal", FailedGoal(session)));
  }
  if (IsInDoubt(session)) terms.push_back(lexicon.Term("in doubt"));
  if (IsUnretried(session)) terms.push_back(lexicon.Term("unretried"));
  if (session.legal_hold()) terms.push_back(lexicon.Term("legal hold"));
  return Distinct(std::move(terms));
}

absl::StatusOr<std::vector<Terms>> ClausesOf(const std::string& tenant,
                                             const v1::SessionFilter& filter) {
  RETURN_IF_ERROR(CheckFilter(filter));
  ASSIGN_OR_RETURN(const std::set<std::string> words, WordsAskedFor(filter));
  const Lexicon lexicon(tenant);
  Terms required;
  if (!filter.creator().empty()) required.push_back(lexicon.Term("creator", filter.creator()));
  if (!filter.model().empty()) required.push_back(lexicon.Term("model", filter.model()));
  for (const auto& [key, value] : filter.labels()) {
    required.push_back(lexicon.Term("label", key, value));
  }
  for (const std::string& word : words) required.push_back(lexicon.Term("word", word));
  if (filter.has_failed_goal())
    required.push_back(lexicon.Term("failed goal", filter.failed_goal()));
  if (filter.in_doubt()) required.push_back(lexicon.Term("in doubt"));
  if (filter.unretried()) required.push_back(lexicon.Term("unretried"));
  if (filter.legal_hold()) required.push_back(lexicon.Term("legal hold"));

  std::vector<Terms> clauses;
  for (const int64_t term : Distinct(std::move(required))) clauses.push_back({term});
  Terms states;
  for (const int state : std::set<int>(filter.states().begin(), filter.states().end())) {
    states.push_back(lexicon.State(state));
  }
  if (!states.empty()) clauses.push_back(Distinct(std::move(states)));
  Terms reasons;
  for (const int reason :
       std::set<int>(filter.failure_reasons().begin(), filter.failure_reasons().end())) {
    reasons.push_back(lexicon.Reason(reason));
  }
  if (!reasons.empty()) clauses.push_back(std::move(reasons));
  if (clauses.empty()) clauses.push_back({lexicon.Term("any")});
  return clauses;
}

}  // namespace steadyhand::recorder
