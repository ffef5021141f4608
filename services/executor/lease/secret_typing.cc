#include "services/executor/lease/secret_typing.h"

#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"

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
  if (secrets::AllowsWindow(secret, focus.title, focus.window_class)) return absl::OkStatus();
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
    if (secret != nullptr) {
      ASSIGN_OR_RETURN(const std::string value, secrets::TypedValue(*secret));
      text += value;
    }
    absl::StrAppend(&text, plain);
  }
  return action;
}

}  // namespace

v1::Expect WithSecretsInTitle(v1::Expect expect, const secrets::Secrets& secrets) {
  if (!expect.front().has_window()) return expect;
  std::string* title = expect.mutable_front()->mutable_window()->mutable_title();
  for (const v1::Secret& secret : secrets) {
    absl::StrReplaceAll({{secrets::Placeholder(secret.name()), secret.value()}}, title);
  }
  return expect;
}

Performed PerformWithSecrets(Workstation& workstation, const v1::Action& action,
                             const secrets::Secrets& secrets, const ViewSettings& view,
                             const std::stop_token& stop) {
  // A preview types nothing, and only the browser knows into which document a value would go.
  if (action.has_preview() || action.has_browser() || !secrets::HoldsPlaceholder(action)) {
    return workstation.Perform(action, view, stop);
  }
  const absl::StatusOr<std::vector<Burst>> bursts = BurstsOf(action, secrets);
  if (!bursts.ok()) return {NothingSent(bursts.status().message())};
  Performed performed;
  for (const Burst& burst : *bursts) {
    const absl::StatusOr<v1::Action> typing = Reveal(workstation, burst);
    Performed next = typing.ok() ? workstation.Perform(*typing, view, stop)
                                 : Performed{NothingSent(typing.status().message())};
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
