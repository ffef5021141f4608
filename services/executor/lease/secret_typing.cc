#include "services/executor/lease/secret_typing.h"

#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/secrets/totp.h"
#include "services/lib/session/actions.h"

namespace steadyhand::executor {
namespace {

// Text that is typed in one go, after a look at the focus if it starts with a tied secret.
struct Burst {
  const v1::Secret* tied = nullptr;
  std::vector<secrets::Stretch> stretches;
};

absl::StatusOr<std::vector<Burst>> BurstsOf(const v1::Action& action,
                                            const secrets::Secrets& declared) {
  RETURN_IF_ERROR(secrets::CheckPlaceholders(action, declared));
  ASSIGN_OR_RETURN(const std::vector<secrets::Stretch> stretches,
                   secrets::SplitAtPlaceholders(action.type_text().text(), declared));
  std::vector<Burst> bursts;
  for (const secrets::Stretch& stretch : stretches) {
    const v1::Secret* secret = stretch.secret;
    const bool tied =
        secret != nullptr && !(secret->window_title().empty() && secret->window_class().empty());
    if (tied || bursts.empty()) bursts.push_back({.tied = tied ? secret : nullptr});
    bursts.back().stretches.push_back(stretch);
  }
  return bursts;
}

absl::Status CheckFocus(Workstation& workstation, const v1::Secret& secret) {
  ASSIGN_OR_RETURN(const WindowNames focus, workstation.FocusedWindowNames());
  if (RE2::PartialMatch(focus.title, RE2(secret.window_title(), RE2::Quiet)) &&
      RE2::PartialMatch(focus.window_class, RE2(secret.window_class(), RE2::Quiet))) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrCat(secrets::Placeholder(secret.name()), " may not be typed into the window ",
                   Quote(Abbreviate(focus.title, 200)), " of class ",
                   Quote(Abbreviate(focus.window_class, 200)), ", which has the focus."));
}

absl::StatusOr<v1::Action> Reveal(Workstation& workstation, const Burst& burst) {
  if (burst.tied != nullptr) RETURN_IF_ERROR(CheckFocus(workstation, *burst.tied));
  v1::Action action;
  std::string& text = *action.mutable_type_text()->mutable_text();
  for (const auto& [secret, plain] : burst.stretches) {
    if (secret != nullptr && secret->totp()) {
      ASSIGN_OR_RETURN(const secrets::Totp totp, secrets::Totp::Parse(secret->value()));
      text += totp.CodeAt(absl::Now());
    } else if (secret != nullptr) {
      text += secret->value();
    }
    absl::StrAppend(&text, plain);
  }
  return action;
}

Performed Withheld(const absl::Status& why) {
  return {MakeResult(v1::OUTCOME_REFUSED, absl::StrCat(why.message(), " No input was sent."))};
}

}  // namespace

Performed PerformWithSecrets(Workstation& workstation, const v1::Action& action,
                             const secrets::Secrets& secrets, const ViewSettings& view,
                             const std::stop_token& stop) {
  if (!secrets::HoldsPlaceholder(action)) return workstation.Perform(action, view, stop);
  const absl::StatusOr<std::vector<Burst>> bursts = BurstsOf(action, secrets);
  if (!bursts.ok()) return Withheld(bursts.status());
  Performed performed;
  for (const Burst& burst : *bursts) {
    const absl::StatusOr<v1::Action> typing = Reveal(workstation, burst);
    Performed next =
        typing.ok() ? workstation.Perform(*typing, view, stop) : Withheld(typing.status());
    const v1::Outcome outcome = next.result.outcome();
    if (&burst != &bursts->front() &&
        (outcome == v1::OUTCOME_REFUSED || outcome == v1::OUTCOME_SKIPPED)) {
      performed.result.set_outcome(v1::OUTCOME_FAILED);
      performed.result.set_message(
          absl::StrCat("Only the text before ", secrets::Placeholder(burst.tied->name()),
                       " was typed. Of the rest: ", next.result.message()));
      return performed;
    }
    performed = std::move(next);
    if (outcome != v1::OUTCOME_DONE) break;
  }
  return performed;
}

}  // namespace steadyhand::executor
