#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// A proposal, and what has come of it so far. It runs in parts, between the calls that must wait.
struct Batch {
  // Where a batch stands: the first call that is not settled, and that call's first action.
  struct Place {
    int call = 0;
    int action = 0;
  };

  int64_t proposed_sequence = 0;
  v1::BatchProposed proposal;
  // Those of all its calls, in order.
  std::vector<v1::Action> actions;
  // One for each action of the parts that have finished.
  std::vector<v1::ActionResult> results;
  // By the index of the call that waited.
  std::map<int, v1::Response> responses;
  // The newest call that was handed to a caller's tool.
  int asked_call = -1;
  // The wait of the newest approval, with the screenshot that the approver saw.
  v1::OpenWait approved;
  // Why the policy refused all of it, if it did.
  std::string violation;
  // The part whose intent is recorded and whose fate is not.
  std::optional<v1::BatchStarted> running;
  int64_t started_sequence = 0;
  // The caller of `Predict` has been given the running part.
  bool handed_out = false;
  // It was chosen on a screen that is no more, so it sends no further input.
  bool overtaken = false;
};

Batch NewBatch(const v1::Event& proposed);

// Nothing once the batch is over: each call is settled, or one has failed.
std::optional<Batch::Place> PlaceOf(const Batch& batch);

// The actions of the running part.
std::vector<v1::Action> RunningActions(const Batch& batch);

bool MayHaveRun(const v1::ActionResult& result);

}  // namespace steadyhand::planner
