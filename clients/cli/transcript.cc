#include "clients/cli/transcript.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "clients/cli/describe.h"
#include "clients/cli/event_words.h"
#include "clients/cli/outcomes.h"
#include "clients/cli/terminal.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli {

void Transcript::AddAftermath(const v1::Session& session) {
  if (session.has_resolution()) *session_.mutable_resolution() = session.resolution();
  session_.set_retried_by(session.retried_by());
  session_.set_legal_hold(session.legal_hold());
  session_.set_images_expired(session.images_expired());
}

void Transcript::Add(const v1::Event& event) {
  if (event.model_replied().call().summarizes() || event.model_call_failed().call().summarizes()) {
    printer_.Print(absl::StrCat("\nSummarizing the conversation (event ", event.sequence(), ")\n"));
    announced_step_ = 0;
  } else if (event.has_model_replied() || event.has_model_call_failed()) {
    BeginStep();
  }
  Apply(session_, event);
  printer_.Print(routine_.Add(event));
  FollowGoals(event);
  FollowActs(event);
  FollowBatches(event);
  if (event.has_model_replied()) printer_.PrintRest(event.model_replied());
  if (event.has_model_call_failed()) printer_.ForgetLive();
  printer_.Print(DescribeEvent(event, session_));
  ShowLiveText();
}

void Transcript::Add(const v1::LiveText& piece) {
  if (!early_.empty() && early_.front().sequence() != piece.sequence()) early_.clear();
  early_.push_back(piece);
  ShowLiveText();
}

void Transcript::FollowGoals(const v1::Event& event) {
  constexpr size_t kLongestTask = 500;
  const auto& new_goals = event.has_session_created() ? event.session_created().spec().goals()
                                                      : event.wait_ended().response().goals();
  for (const v1::Goal& goal : new_goals) tasks_.push_back(OneLine(goal.task(), kLongestTask));
  if (event.conversation_started().verifies())
    verifier_ = event.conversation_started().conversation();
  if (!event.has_message_added()) return;
  verifying_ = verifier_ != 0 && event.message_added().conversation() == verifier_;
  const int goal = event.message_added().goal();
  if (verifying_ || tasks_.size() < 2 || goal < 1 || goal > std::ssize(tasks_)) return;
  printer_.Print(
      absl::StrCat("\nGoal ", goal, " of ", tasks_.size(), ": ", tasks_[goal - 1], "\n"));
}

void Transcript::FollowActs(const v1::Event& event) {
  if (const v1::TurnRequested& turn = event.turn_requested(); turn.has_act()) {
    acts_.push_back({turn.request_id(), DescribeAct(event.actor(), turn.act(), session_)});
  } else if (event.has_turn_answered()) {
    const auto act =
        std::ranges::find(acts_, event.turn_answered().request_id(), &OpenAct::request_id);
    if (act == acts_.end()) return;
    printer_.Print(act->heading);
    acts_.erase(act);
  } else if (event.has_batch_proposed() &&
             event.batch_proposed().errand() == v1::ERRAND_UNSPECIFIED && !acts_.empty()) {
    printer_.Print(std::exchange(acts_.front().heading, {}));
  }
}

void Transcript::FollowBatches(const v1::Event& event) {
  if (event.has_batch_proposed()) NoteProposal(event.sequence(), event.batch_proposed());
  if (event.has_batch_started()) NoteStart(event.batch_started());
  if (event.has_batch_finished() && !routine_.awaits_screen()) ShowResults(event.batch_finished());
}

void Transcript::NoteProposal(int64_t sequence, const v1::BatchProposed& proposal) {
  // An errand can come between two parts of the model's proposal.
  if (proposal.errand() == v1::ERRAND_UNSPECIFIED) proposals_.clear();
  const std::string number =
      proposal.routine_step() == 0 ? "" : absl::StrFormat("%2d. ", proposal.routine_step());
  std::vector<std::string>& actions = proposals_[sequence];
  for (const v1::Call& call : proposal.calls()) {
    if (!call.error().empty()) return;
    for (const v1::Action& action : call.actions()) actions.push_back(number + Describe(action));
  }
}

void Transcript::NoteStart(const v1::BatchStarted& start) {
  const std::vector<std::string>& actions = proposals_[start.proposed_sequence()];
  started_.assign(
      actions.begin() + std::clamp<int64_t>(start.first_action(), 0, std::ssize(actions)),
      actions.end());
}

void Transcript::ShowResults(const v1::BatchFinished& batch) {
  constexpr size_t kLongestOutput = 1000;
  started_.resize(batch.results_size());
  for (int i = 0; i < batch.results_size(); ++i) {
    printer_.Print(Format(started_[i], batch.results(i), kLongestOutput));
  }
}

void Transcript::ShowLiveText() {
  if (early_.empty() || early_.front().sequence() > session_.last_sequence() + 1) return;
  for (const v1::LiveText& piece : std::exchange(early_, {})) {
    if (piece.sequence() <= session_.last_sequence()) return;
    BeginStep();
    printer_.PrintLive(piece);
  }
}

void Transcript::BeginStep() {
  if (announced_step_ > session_.steps()) return;
  announced_step_ = session_.steps() + 1;
  printer_.Print(
      absl::StrCat("\nStep ", announced_step_,
                   verifying_ ? ", in a separate conversation that cannot act\n" : "\n"));
}

}  // namespace steadyhand::cli
