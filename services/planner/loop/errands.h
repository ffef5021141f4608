#pragma once

#include "steadyhand/v1/event.pb.h"

// The batches that a session proposes on its own account. `v1::Errand` says what each is for.
namespace steadyhand::planner {

v1::Event SetUpErrand(const v1::SessionSpec& spec);
// At the desktop, or at the page if the browser is all that the session can operate.
v1::Event LookErrand(const v1::SessionSpec& spec);
v1::Event LookErrand(bool at_page, const std::string& tab_id);
// A screenshot, and then one action for each check that is no question.
v1::Event VerifyErrand(const v1::SessionSpec& spec, const v1::Goal& goal);
// One action for each output.
v1::Event CollectErrand(const v1::SessionSpec& spec);

}  // namespace steadyhand::planner
