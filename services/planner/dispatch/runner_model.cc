// The runner's dealings with the model.

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "services/planner/dispatch/runner.h"
#include "services/planner/secrets/discreet_chat.h"

namespace steadyhand::planner {
namespace {

v1::SessionEnded OverBudget(int64_t spent_micros, int64_t budget_micros) {
  return Failed(v1::FAILURE_REASON_TENANT_BUDGET,
                absl::StrFormat("its tenant has spent $%.2f of a daily budget of $%.2f, which "
                                "begins anew at midnight UTC",
                                static_cast<double>(spent_micros) / 1e6,
                                static_cast<double>(budget_micros) / 1e6));
}

}  // namespace

absl::Status Runner::FollowModel() {
  const State& state = log_.state();
  const v1::ModelSettings& chosen = state.session.spec().model();
  const ModelTable& table = surroundings_.settings.models;
  if (state.model == model_.info.id()) return absl::OkStatus();
  const bool has_fallen_back = state.model != chosen.id();
  ASSIGN_OR_RETURN(model_.info, has_fallen_back ? table.Find(state.model) : table.Find(chosen));
  model_.fallback.reset();
  if (HasFallback(chosen) && !has_fallen_back) {
    ASSIGN_OR_RETURN(model_.fallback, table.Find(chosen.fallback_id()));
  }
  return absl::OkStatus();
}

absl::Status Runner::Take(const steps::Decide& step, const std::stop_token& stop) {
  RETURN_IF_ERROR(log_.Commit());
  const Dialogue* dialogue = ActiveDialogue(log_.state());
  if (dialogue == nullptr) return absl::InternalError("there is no conversation");
  if (const absl::Duration delay = step.not_before - absl::Now(); delay > absl::ZeroDuration()) {
    Pause(std::min(delay, TimeLeft()), stop);
    return absl::OkStatus();
  }
  const std::string& tenant = claim().session().tenant();
  if (const int64_t budget = surroundings_.settings.LimitsOf(tenant).max_daily_cost_micros();
      budget > 0) {
    ASSIGN_OR_RETURN(const int64_t spent,
                     surroundings_.journal.ReadSpending(tenant, quit_.get_token()));
    if (spent >= budget) {
      return std::visit([&](const auto& end) { return Take(end, stop); },
                        Conclude(log_.state(), OverBudget(spent, budget), absl::Now()));
    }
  }

  v1::LiveText live;
  live.set_sequence(log_.state().session.last_sequence() + 1);
  const Question question{
      .model = model_.info,
      .conversation = dialogue->conversation,
      .settings = step.settings,
      .summarizes = step.summarizes,
      .read_blob = [&](const v1::BlobRef& ref) { return log_.ReadBlob(ref); },
      .on_text =
          [&](bool reasoning, const std::string& text) {
            live.set_reasoning(reasoning);
            live.set_text(text);
            surroundings_.newsroom.AnnounceText(claim().session(), live);
          },
      .timeout = TimeLeft(),
      .earlier_failures = dialogue->failures_in_a_row,
      .last_http_status = dialogue->failure ? dialogue->failure->http_status() : 0};
  const absl::Time start = SteadyNow();
  absl::StatusOr<Answer> answer = AskDiscreetly(*chat_, question, secrets::Scrubber(hidden_), stop);
  surroundings_.newsroom.ForgetText(claim().session());
  RETURN_IF_ERROR(answer.status());
  // An interrupted call is no failure of the model's, and is recorded only for what it cost.
  auto* failure = std::get_if<v1::ModelCallFailed>(&answer->event);
  if (failure != nullptr && stop.stop_requested()) {
    if (PromptTokens(failure->usage()) == 0) return absl::OkStatus();
    failure->set_fault(v1::MODEL_FAULT_TRANSIENT);
    failure->clear_retry_delay();
  }
  AddAnswer(*std::move(answer), question.conversation.start.conversation(), SteadyNow() - start);
  return absl::OkStatus();
}

void Runner::AddAnswer(Answer answer, int conversation, absl::Duration duration) {
  const auto complete = [&](auto& record) {
    record.set_conversation(conversation);
    record.mutable_usage()->set_cost_micros(CostMicros(model_.info, record.usage()));
    return std::move(record);
  };
  v1::Event event;
  if (auto* failure = std::get_if<v1::ModelCallFailed>(&answer.event)) {
    LogWarning("a model call failed",
               {{"session", claim().session().name()}, {"error", failure->message()}});
    *event.mutable_model_call_failed() = complete(*failure);
  } else {
    event.set_actor("model");
    *event.mutable_model_replied() = complete(std::get<v1::ModelReplied>(answer.event));
    *event.mutable_model_replied()->mutable_duration() = ToProto(duration);
  }
  log_.Add(std::move(event));
  for (wire::Blob& blob : answer.blobs) log_.AddBlob(std::move(blob));
}

}  // namespace steadyhand::planner
