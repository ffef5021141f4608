#pragma once

#include "services/executor/input/gesture.h"
#include "services/executor/screen/settler.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::executor {

// How long to wait for the screen: the defaults of docs/desktop.md, under a session's settings.
SettleRule RuleAfter(const gesture::Gesture& gesture, const v1::SettleSettings& settings);
SettleRule RuleAfterLaunch(const v1::SettleSettings& settings);

}  // namespace steadyhand::executor
