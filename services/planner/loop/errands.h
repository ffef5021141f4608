#pragma once

#include "steadyhand/v1/event.pb.h"

// The batches that a session proposes on its own account. `v1::Errand` says what each is for.
namespace steadyhand::planner {

v1::Event SetUpErrand(const v1::SessionSpec& spec);
v1::Event LookErrand();
// A screenshot, and then one command for each check that is no question.
v1::Event VerifyErrand(const v1::Goal& goal);
// One action for each output.
v1::Event CollectErrand(const v1::SessionSpec& spec);

}  // namespace steadyhand::planner
