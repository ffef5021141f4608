#pragma once

#include <string>

#include "clients/cli/options.h"
#include "steadyhand/v1/session.pb.h"
#include "steadyhand/v1/wait.pb.h"

// Waits in words, as printable text.
namespace steadyhand::cli {

// Lines that say what is needed. What is to be approved is shown in full.
std::string Describe(const v1::OpenWait& wait);

// Lines that say what holds a session up: the queue, a person at its controls, or its waits. Empty
// if nothing does.
std::string DescribeDelay(const v1::Session& session);

// Whether the wait takes a text or a goal, as opposed to a yes or a no.
bool AsksForText(const v1::OpenWait& wait);
// What to ask a person at a terminal.
std::string QuestionFor(const v1::OpenWait& wait);
// Lines with the commands that end the wait.
std::string HowToRespond(const std::string& session, const v1::OpenWait& wait,
                         const Location& location);

}  // namespace steadyhand::cli
