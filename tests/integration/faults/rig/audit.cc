#include "tests/integration/faults/rig/audit.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace steadyhand::testing {
namespace {

using Words = std::vector<std::string>;

// What the record says that the application got.
struct Ledger {
  Words inputs;
  // The first this many must have arrived.
  size_t certain = 0;
  // The same without the last action that is done.
  size_t certain_before_last = 0;

  void Add(const v1::Action& action, v1::Outcome outcome) {
    if (outcome == v1::OUTCOME_SKIPPED || outcome == v1::OUTCOME_REFUSED) return;
    if (action.has_launch()) inputs.emplace_back("launch");
    if (action.has_click()) {
      const v1::Point& point = action.click().target().point();
      inputs.push_back(absl::StrCat("click ", point.x(), " ", point.y()));
    }
    if (action.has_press_keys()) {
      inputs.insert(inputs.end(), std::max(action.press_keys().repeat(), 1),
                    action.press_keys().keys(0));
    }
    for (const char c : action.type_text().text()) inputs.emplace_back(1, c);
    if (outcome == v1::OUTCOME_DONE) certain_before_last = std::exchange(certain, inputs.size());
  }
};

void CheckChain(const std::vector<v1::Event>& history, Words& problems) {
  for (size_t i = 1; i < history.size(); ++i) {
    const v1::Event& before = history[i - 1];
    const v1::Event& event = history[i];
    const auto report = [&](const std::string& what) {
      problems.push_back(absl::StrCat("event ", event.sequence(), " ", what));
    };
    if (event.sequence() != before.sequence() + 1 || event.previous_hash() != before.hash()) {
      report("does not follow the one before");
    }
    if (event.epoch() < before.epoch()) report("comes from a planner that had been replaced");
    if (before.has_session_ended()) report("comes after the end");
    if (event.has_model_call_failed() &&
        event.model_call_failed().fault() != v1::MODEL_FAULT_TRANSIENT) {
      report("is a rejected conversation: " + event.model_call_failed().message());
    }
  }
}

Ledger ReadLedger(const std::vector<v1::Event>& history, Words& problems) {
  Ledger ledger;
  std::vector<v1::Action> proposed;
  int open_batches = 0;
  bool in_doubt = false;
  for (const v1::Event& event : history) {
    if (event.has_batch_proposed()) proposed.clear();
    for (const v1::Call& call : event.batch_proposed().calls()) {
      proposed.insert(proposed.end(), call.actions().begin(), call.actions().end());
    }
    open_batches += int{event.has_batch_started()} - int{event.has_batch_finished()};
    if (in_doubt && (event.has_batch_started() || event.has_model_replied())) {
      problems.emplace_back("it went on after an action of unknown fate");
    }
    for (int i = 0; i < event.batch_finished().results_size(); ++i) {
      const v1::Outcome outcome = event.batch_finished().results(i).outcome();
      in_doubt = in_doubt || outcome == v1::OUTCOME_UNKNOWN;
      ledger.Add(proposed.at(i), outcome);
    }
  }
  if (open_batches != 0) problems.emplace_back("a batch has no recorded outcome");
  return ledger;
}

}  // namespace

Words Audit(const std::vector<v1::Event>& history, const Words& received) {
  if (history.empty() || !history.back().has_session_ended()) return {"it has not ended"};
  Words problems;
  CheckChain(history, problems);
  const Ledger ledger = ReadLedger(history, problems);
  const v1::SessionEnded& ending = history.back().session_ended();
  // A desktop that is ended abruptly may take with it input that the application has yet to read.
  const size_t least =
      ending.state() == v1::SESSION_STATE_SUCCEEDED ? ledger.certain : ledger.certain_before_last;
  const bool only_recorded = std::ranges::mismatch(received, ledger.inputs).in1 == received.end();
  if (!only_recorded || received.size() < least) {
    problems.push_back(absl::StrCat(
        only_recorded ? "input is missing" : "input is repeated, unrecorded or out of order",
        ": the record has [", absl::StrJoin(ledger.inputs, ","), "], and the application [",
        absl::StrJoin(received, ","), "]"));
  }
  if (!received.empty() && !ending.result().input_sent())
    problems.emplace_back("its result denies that input was sent");
  return problems;
}

}  // namespace steadyhand::testing
