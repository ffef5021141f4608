#pragma once

#include <string>

#include "steadyhand/v1/event.pb.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::cli {

// Printable lines on what an event says by itself, which may be none. `session` is the summary up
// to and including it. A model's words, and actions with their results, are left to the transcript.
std::string DescribeEvent(const v1::Event& event, const v1::Session& session);

// The heading of a call of `Act`. `DescribeEvent` leaves it out, since it belongs above the
// actions.
std::string DescribeAct(const std::string& actor, const v1::ActRequest& act,
                        const v1::Session& session);

}  // namespace steadyhand::cli
