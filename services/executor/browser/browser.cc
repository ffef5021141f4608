#include "services/executor/browser/browser.h"

#include <thread>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/executor/browser/actions.h"
#include "services/executor/browser/navigation.h"
#include "services/executor/browser/page/mouse.h"
#include "services/executor/browser/reporter.h"
#include "services/lib/base/status.h"
#include "services/lib/session/actions.h"

namespace steadyhand::executor::browser {

class Browser::Driver {
 public:
  // Takes the browser from the thread that serves it between calls, for a scope.
  class Turn {
   public:
    explicit Turn(Driver& driver) : driver_(driver) { driver_.between_calls_ = {}; }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      if (driver_.tabs_ == nullptr) return;
      driver_.between_calls_ = std::jthread([&tabs = *driver_.tabs_](const std::stop_token& stop) {
        tabs.connection()
            .Await([] { return false; }, {stop, absl::InfiniteDuration()})
            .IgnoreError();
      });
    }

    Driver* operator->() const { return &driver_; }

   private:
    Driver& driver_;
  };

  explicit Driver(Options options)
      : options_(std::move(options)), settings_({}, options_.viewport) {}

  void BeginBatch(const wire::PerformRequest& request) {
    Settings next(request, options_.viewport);
    // A person's batch brings no secrets, but the page may still hold them.
    if (request.secrets().empty() && !settings_.secrets.empty()) {
      next.secrets = settings_.secrets;
      next.scrubber = settings_.scrubber;
    }
    settings_ = std::move(next);
  }

  Performed Perform(const v1::Action& action, const std::stop_token& stop) {
    Attempt attempt;
    attempt.status = Try(action, attempt, stop);
    return Report(action, std::move(attempt), stop);
  }

  std::optional<Performed> RefuseIfStale(const v1::Action& action, const Basis& basis,
                                         const std::stop_token& stop) {
    Attempt attempt;
    attempt.status = EnsureRunning(stop);
    if (!attempt.status.ok()) return Report(action, std::move(attempt), stop);
    attempt.tab = tabs_->Find(action.browser().tab_id(), stop).value_or(nullptr);
    // The action itself says what is wrong then.
    if (attempt.tab == nullptr || !ObstacleOf(*attempt.tab).ok()) return std::nullopt;
    const std::string objection = ObjectionTo(action, basis, attempt.tab, stop);
    if (objection.empty()) return std::nullopt;
    attempt.status = absl::FailedPreconditionError(objection + " Look again before acting.");
    attempt.result.set_refusal(v1::REFUSAL_STALE_SCREEN);
    return Report(action, std::move(attempt), stop);
  }

  void NoteOtherInput() { views_.NoteOtherInput(); }

  bool ReleaseHeldInput() {
    if (tabs_ == nullptr) return false;
    bool any = false;
    for (const std::shared_ptr<Tab>& tab : tabs_->all()) {
      if (tab->held_buttons == 0) continue;
      Mouse::ReleaseAll(tabs_->connection(), *tab);
      any = true;
    }
    return any;
  }

 private:
  absl::Status EnsureRunning(const std::stop_token& stop) {
    if (tabs_ != nullptr) return tabs_->connection().status();
    absl::StatusOr<Link> link = options_.connect(stop);
    absl::Status started = link.status();
    if (link.ok()) {
      tabs_ = std::make_unique<Tabs>(*std::move(link), settings_, memory_.tab_count);
      started = tabs_->Start(stop);
    }
    if (!started.ok()) tabs_.reset();
    if (started.ok() || absl::IsCancelled(started)) return started;
    return absl::UnavailableError(absl::StrCat("The browser did not start: ", started.message()));
  }

  std::string ObjectionTo(const v1::Action& action, const Basis& basis,
                          const std::shared_ptr<Tab>& tab, const std::stop_token& stop) {
    Page page(*tabs_, tab, settings_, stop);
    tabs_->BringToFront(*tab);
    // Otherwise the action would wait for the next page, and go to that one.
    AwaitArrival(page).IgnoreError();
    return views_.Objection(page, action, basis);
  }

  absl::Status Try(const v1::Action& action, Attempt& attempt, const std::stop_token& stop) {
    RETURN_IF_ERROR(EnsureRunning(stop));
    RETURN_IF_ERROR(CheckAction(action, settings_));
    const v1::BrowserAction& asked = action.browser();
    ASSIGN_OR_RETURN(attempt.tab, ChooseTab(*tabs_, asked, stop));
    Tab& tab = *attempt.tab;
    Page page(*tabs_, attempt.tab, settings_, stop);
    tab.BeginAction();
    if (!asked.has_list_tabs()) tabs_->BringToFront(tab);
    // A page without the desktop's focus gets no focus events. Pretending it has can crash it.
    if (SendsInput(action)) tabs_->connection().Post(tab.session, "Page.bringToFront");
    if (tab.crashed && tab.crash_reported) {
      if (asked.navigate().to() == v1::DESTINATION_RELOAD) {
        tab.crashed = false;
      } else {
        RETURN_IF_ERROR(Revive(page));
        if (!asked.has_navigate())
          Remark(attempt.result, "An empty page has replaced the crashed one.");
      }
    }
    // Only for so long, since a person at the desktop needs the browser's own chooser.
    const auto intercept_choosers = [&](bool on) {
      if (SendsInput(action))
        page.PostToAll("Page.setInterceptFileChooserDialog", {{"enabled", on}});
    };
    intercept_choosers(true);
    absl::Status status = Act(page, asked, memory_, options_.find_file, attempt.result);
    attempt.touched = page.touched();
    const bool stirred = status.ok() ? SendsInput(action) || asked.has_wait() : attempt.touched;
    if (stirred && !absl::IsDeadlineExceeded(status)) status.Update(LetSettle(page, attempt));
    intercept_choosers(false);
    if (tab.navigation_blocked && attempt.touched) {
      status.Update(absl::PermissionDeniedError("The tab was to go to a page that is forbidden."));
    }
    return status;
  }

  // The action has been carried out, so only a failure of what it has set off counts against it.
  static absl::Status LetSettle(Page& page, Attempt& attempt) {
    const absl::StatusOr<v1::Settling> settling = Settle(page);
    const bool rests = absl::IsFailedPrecondition(settling.status());
    attempt.result.set_settling(
        settling.value_or(rests ? v1::SETTLING_SETTLED : v1::SETTLING_STILL_CHANGING));
    const bool counts = attempt.touched && !rests && !absl::IsCancelled(settling.status());
    return counts ? settling.status() : absl::OkStatus();
  }

  Performed Report(const v1::Action& action, Attempt attempt, const std::stop_token& stop) {
    const std::shared_ptr<Tab> tab = attempt.tab;
    Performed performed = reporter_.Report(action, std::move(attempt), tabs_.get(), stop);
    if (options_.on_shown && tabs_ != nullptr) {
      const std::shared_ptr<Tab>& shown = tab == nullptr || tab->closed ? tabs_->active() : tab;
      options_.on_shown(shown == nullptr ? "" : shown->target);
    }
    // The result has told of that, so the next action may start another.
    if (tabs_ != nullptr && !tabs_->connection().status().ok()) tabs_.reset();
    return performed;
  }

  Options options_;
  Settings settings_;
  Memory memory_;
  Views views_;
  Reporter reporter_{settings_, views_};
  // Null while no browser runs.
  std::unique_ptr<Tabs> tabs_;
  // Last, so that it ends first.
  std::jthread between_calls_;
};

Browser::Browser(Options options) : driver_(std::make_unique<Driver>(std::move(options))) {}

Browser::~Browser() = default;

void Browser::BeginBatch(const wire::PerformRequest& request) {
  Driver::Turn(*driver_)->BeginBatch(request);
}

Performed Browser::Perform(const v1::Action& action, const std::stop_token& stop) {
  return Driver::Turn(*driver_)->Perform(action, stop);
}

std::optional<Performed> Browser::RefuseIfStale(const v1::Action& action, const Basis& basis,
                                                const std::stop_token& stop) {
  return Driver::Turn(*driver_)->RefuseIfStale(action, basis, stop);
}

void Browser::NoteOtherInput() { driver_->NoteOtherInput(); }

bool Browser::ReleaseHeldInput() { return Driver::Turn(*driver_)->ReleaseHeldInput(); }

}  // namespace steadyhand::executor::browser
