#include "services/executor/browser/page/page.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::executor::browser {
namespace {

// Another tab's dialog may have stopped this one too, and nothing says whether it has.
constexpr absl::Duration kTimeoutBesideDialog = absl::Seconds(2);

}  // namespace

absl::Status ObstacleOf(const Tab& tab) {
  if (tab.closed) return absl::FailedPreconditionError(tab.id + " has closed.");
  if (tab.crashed) {
    return absl::UnavailableError(
        absl::StrCat("The page in ", tab.id, " has crashed. Navigate or reload to open it again."));
  }
  if (!tab.dialog) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("A dialog (", tab.dialog->type(), ") is open in ", tab.id, ", and says ",
                   Quote(tab.dialog->message()),
                   ". Accept or dismiss it (answer_dialog) before anything else."));
}

Page::Page(Tabs& tabs, std::shared_ptr<Tab> tab, const Settings& settings, std::stop_token stop)
    : tabs_(tabs), tab_(std::move(tab)), settings_(settings), stop_(std::move(stop)) {}

Page::~Page() { PostToAll("Runtime.releaseObjectGroup", {{"objectGroup", kObjectGroup}}); }

cdp::Patience Page::PatienceFor(absl::Duration timeout) const {
  return {stop_, timeout, [this] { return Obstacle(); }};
}

absl::StatusOr<Json> Page::Call(const std::string& session, const char* method, Json params,
                                absl::Duration timeout) {
  RETURN_IF_ERROR(Obstacle());
  absl::StatusOr<Json> answer =
      tabs_.connection().Call(session, method, std::move(params), PatienceFor(timeout));
  if (!absl::IsDeadlineExceeded(answer.status())) return answer;
  if (const Tab* other = tabs_.WithDialog()) {
    return absl::DeadlineExceededError(
        absl::StrCat("The page does not answer while ", other->id, " shows a dialog."));
  }
  return absl::DeadlineExceededError(absl::StrCat("The page did not answer within ",
                                                  absl::FormatDuration(timeout),
                                                  ". If it stays so, close its tab."));
}

absl::StatusOr<Json> Page::CallWhileStaying(const char* method, Json params,
                                            absl::Duration timeout) {
  const auto obstacle = [this, document = tab_->document]() -> absl::Status {
    RETURN_IF_ERROR(Obstacle());
    if (tab_->navigation.empty() && tab_->document == document) return absl::OkStatus();
    return absl::AbortedError("The tab is going to another page.");
  };
  RETURN_IF_ERROR(obstacle());
  if (tabs_.WithDialog() != nullptr) timeout = std::min(timeout, kTimeoutBesideDialog);
  return tabs_.connection().Call(tab_->session, method, std::move(params),
                                 {stop_, timeout, obstacle});
}

absl::Status Page::Send(const char* method, Json params) {
  RETURN_IF_ERROR(Obstacle());
  if (stop_.stop_requested()) return absl::CancelledError("The action was stopped.");
  Touch();
  const absl::Status taken = Call(tab_->session, method, std::move(params)).status();
  // The browser may give the input up just before it says that the tab has closed.
  if (absl::IsAborted(taken)) Pause(absl::Milliseconds(500)).IgnoreError();
  return tab_->dialog || tab_->closed ? absl::OkStatus() : taken;
}

void Page::PostToAll(const char* method, const Json& params) {
  if (tab_->closed) return;
  tabs_.connection().Post(tab_->session, method, params);
  for (const auto& [frame, session] : tab_->frame_sessions) {
    tabs_.connection().Post(session, method, params);
  }
}

absl::StatusOr<bool> Page::Await(absl::FunctionRef<bool()> done, absl::Duration timeout) {
  absl::Status waited = tabs_.connection().Await(done, PatienceFor(timeout));
  if (waited.ok() || absl::IsDeadlineExceeded(waited)) return waited.ok();
  return waited;
}

absl::Status Page::Pause(absl::Duration duration) {
  return Await([] { return false; }, duration).status();
}

}  // namespace steadyhand::executor::browser
