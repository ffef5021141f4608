#pragma once

#include <memory>
#include <mutex>
#include <stop_token>

#include "services/planner/dispatch/session_log.h"
#include "services/planner/dispatch/surroundings.h"
#include "services/planner/loop/next.h"
#include "services/planner/pool/leased_desktop.h"
#include "services/planner/screenshots/inspector.h"
#include "services/planner/secrets/typed_text.h"
#include "services/planner/secrets/vault.h"

namespace steadyhand::planner {

// Does the I/O of one claimed session, as `Next` directs.
class Runner {
 public:
  Runner(const Surroundings& surroundings, wire::ClaimedSession claimed);

  // Returns when the session has ended, or when it is no longer this claim's to run.
  void Run();

  // The rest may be called from any thread.
  const wire::Claim& claim() const { return claimed_.claim(); }
  // Leaves the session to another claim. A running batch goes on.
  void Quit();
  // Interrupts the current step to read the inbox.
  void Interrupt();
  void RenewLease();

 private:
  absl::Status Drive();
  absl::Status EndAfterFault(const absl::Status& fault);
  absl::Status Load();
  // Keeps `model_` that of the log. Fails if this planner lacks the model or its fallback.
  absl::Status FollowModel();
  // A token for one step, stopped by `Quit` and `Interrupt`.
  absl::StatusOr<std::stop_token> BeginStep();
  absl::Status ConsumeInbox();

  // Each returns OK also if it was interrupted. An error ends the run.
  absl::Status Take(const steps::Record& step, const std::stop_token& stop);
  absl::Status Take(const steps::Lease& step, const std::stop_token& stop);
  absl::Status Take(const steps::Decide& step, const std::stop_token& stop);
  absl::Status Take(const steps::Start& step, const std::stop_token& stop);
  absl::Status Take(const steps::Execute& step, const std::stop_token& stop);
  absl::Status Take(const steps::Inspect& step, const std::stop_token& stop);
  absl::Status Take(const steps::Await& step, const std::stop_token& stop);
  absl::Status Take(const steps::Finish& step, const std::stop_token& stop);

  absl::StatusOr<wire::PerformRequest> RequestFor(const Tenure& tenure, const Batch& batch);
  // Each returns the event that comes of it.
  absl::StatusOr<v1::Event> InspectForCaller(const PendingTurn& turn, const std::stop_token& stop);
  absl::StatusOr<v1::Event> InspectForModel(const PendingTurn& turn, const std::stop_token& stop);
  absl::StatusOr<v1::ActionResult> Inspect(const v1::Action& action,
                                           const Inspector::Setting& setting,
                                           const std::stop_token& stop);
  void AddAnswer(Answer answer, int conversation, absl::Duration duration);
  void AddResults(wire::BatchReport report);
  void AddResultsOfAll(v1::Outcome outcome, absl::string_view message);
  absl::Status LoseDesktop(const absl::Status& cause);
  absl::Status End(v1::SessionEnded ending);
  void SetDesktop(std::shared_ptr<ExecutorLink> link, const std::string& token);
  absl::Duration TimeLeft() const;

  const Surroundings surroundings_;
  const wire::ClaimedSession claimed_;
  std::stop_source quit_;
  SessionLog log_;
  const Vault vault_;
  // With their values.
  secrets::Secrets secrets_;
  v1::BrowserSettings browser_;
  // All the values of both, which are kept out of the record.
  secrets::Secrets hidden_;
  TypedText typed_text_;
  Inspector inspector_;
  ModelFacts model_;
  std::unique_ptr<Chat> chat_;

  std::mutex mutex_;
  std::stop_source step_;
  bool inbox_unread_ = true;
  // Null in a predict session. Only the running thread changes it.
  std::unique_ptr<LeasedDesktop> desktop_;
};

}  // namespace steadyhand::planner
