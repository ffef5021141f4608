#pragma once

#include <optional>

#include "services/planner/loop/step.h"

// A person at the controls. Whoever decides is paused meanwhile, and is told afterwards.
namespace steadyhand::planner {

// The event that a request for the controls comes to: itself, or its rejection.
v1::Event RuleOnControls(const State& state, const v1::ControlsChanged& request);

// Takes the person's oldest call one step on.
Step ServePerson(const State& state, const PendingTurn& turn);

// For a session whose controls a person has, with no call of theirs to serve.
Step AwaitPerson(const State& state, absl::Time now);

// Folds a `ControlsChanged` event, before the summary does.
void ChangeControls(State& state, const v1::Event& event);

// Folds the finished batch of a person's input.
void FinishPersonsInput(State& state, Tenure& tenure, const Batch& batch);

}  // namespace steadyhand::planner
