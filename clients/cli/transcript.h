#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "clients/cli/routine_course.h"
#include "steadyhand/v1/event.pb.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::cli {

// Tells a session's story to a person, as its events come. The words of models and programs are
// set behind a margin, so that they cannot pass for ours.
class Transcript {
 public:
  explicit Transcript(std::ostream& out) : out_(out) {}

  // What became of the session after its end, which no event tells. For its summary.
  void AddAftermath(const v1::Session& session);
  // Events come in order, from the first.
  void Add(const v1::Event& event);
  // Live text may come early, late or not at all. What it has shown is not shown again.
  void Add(const v1::LiveText& piece);
  // Ends a line of live text, so that something else can be printed.
  void EndLine();

  // The summary of the events so far.
  const v1::Session& session() const { return session_; }

 private:
  // A call of `Act` without an answer. Its heading waits until its turn comes.
  struct OpenAct {
    std::string request_id;
    std::string heading;
  };

  void Show(const v1::Event& event);
  void ShowCreation(const v1::Event& event);
  void ShowDesktop(const v1::DesktopLeased& desktop);
  void ShowTurn(const std::string& actor, const v1::TurnRequested& turn);
  void ShowTurnAnswer(const v1::TurnAnswered& answer);
  void ShowControls(const std::string& actor, const v1::ControlsChanged& change);
  void ShowGoal(const v1::Goal& goal);
  void ShowMessage(const v1::MessageAdded& message);
  void ShowVerdict(const v1::GoalJudged& verdict);
  void ShowResponse(const std::string& actor, const v1::WaitEnded& end);
  void ShowReply(const v1::ModelReplied& reply);
  void ShowFailure(const v1::ModelCallFailed& failure);
  void ShowProposal(int64_t sequence, const v1::BatchProposed& proposal);
  void ShowStart(const v1::BatchStarted& start);
  void ShowResults(const v1::BatchFinished& batch);
  void ShowLiveText();
  void ShowRest(absl::string_view margin, absl::string_view whole, absl::string_view shown);
  void BeginStep();
  void Quoted(absl::string_view margin, absl::string_view text);
  void Line(absl::string_view text);

  std::ostream& out_;
  v1::Session session_;
  RoutineCourse routine_;
  int announced_step_ = 0;
  // The margin of the line that is open, if one is.
  absl::string_view open_margin_;
  // Live text that came before the events that lead up to it.
  std::vector<v1::LiveText> early_;
  std::string shown_reasoning_;
  std::string shown_text_;
  std::vector<std::string> tasks_;
  std::vector<OpenAct> acts_;
  // The newest conversation that verifies, and whether the last message went there.
  int verifier_ = 0;
  bool verifying_ = false;
  // In words: the actions of recent proposals, by sequence number, and those that have started.
  std::map<int64_t, std::vector<std::string>> proposals_;
  std::vector<std::string> started_;
};

}  // namespace steadyhand::cli
