#pragma once

#include "services/planner/models/conversation.h"
#include "services/planner/settings/settings.h"
#include "services/planner/toolsets/toolbox.h"

namespace steadyhand::fuzz {

// Those of a planner with no configuration and no variables.
const planner::Settings& DefaultSettings();

// A session with every tool and the secret "pin", on a screen and a viewport of 1920x1080.
struct Session {
  explicit Session(const std::string& model_id);

  wire::ModelInfo model;
  planner::Conversation conversation;
  v1::SessionSpec spec;
  v1::DesktopLeased desktop;
  std::unique_ptr<planner::Toolbox> toolbox;
};

// The input's first byte picks the model: one for each dialect, computer tool and kind of point.
const Session& TakeSession(absl::string_view& input);

}  // namespace steadyhand::fuzz
