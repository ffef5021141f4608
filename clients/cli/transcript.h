#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "clients/cli/routine_course.h"
#include "clients/cli/story_printer.h"
#include "steadyhand/v1/event.pb.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::cli {

// Tells a session's story to a person, as its events come. The words of models and programs are
// set behind a margin, so that they cannot pass for ours.
class Transcript {
 public:
  explicit Transcript(std::ostream& out) : printer_(out) {}

  // What became of the session after its end, which no event tells. For its summary.
  void AddAftermath(const v1::Session& session);
  // Events come in order, from the first.
  void Add(const v1::Event& event);
  // Live text may come early, late or not at all. What it has shown is not shown again.
  void Add(const v1::LiveText& piece);
  // Ends a line of live text, so that something else can be printed.
  void EndLine() { printer_.EndLine(); }

  // The summary of the events so far.
  const v1::Session& session() const { return session_; }

 private:
  // A call of `Act` without an answer. Its heading waits until its turn comes.
  struct OpenAct {
    std::string request_id;
    std::string heading;
  };

  // Each takes every event, and shows what depends on earlier ones.
  void FollowGoals(const v1::Event& event);
  void FollowActs(const v1::Event& event);
  void FollowBatches(const v1::Event& event);

  void NoteProposal(int64_t sequence, const v1::BatchProposed& proposal);
  void NoteStart(const v1::BatchStarted& start);
  void ShowResults(const v1::BatchFinished& batch);
  void ShowLiveText();
  void BeginStep();

  StoryPrinter printer_;
  v1::Session session_;
  RoutineCourse routine_;
  int announced_step_ = 0;
  // Live text that came before the events that lead up to it.
  std::vector<v1::LiveText> early_;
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
