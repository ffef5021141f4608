#pragma once

#include <string>

#include "steadyhand/v1/action.pb.h"
#include "steadyhand/v1/session.pb.h"
#include "steadyhand/v1/turn.pb.h"

// Messages in words, as printable text.
namespace steadyhand::cli {

// One line: `double click (960, 540) with ctrl`.
std::string Describe(const v1::Action& action);
// The same with nothing cut short, for whoever must approve it.
std::string DescribeInFull(const v1::Action& action);
// Lines with the task, and how it is judged.
std::string Describe(const v1::Goal& goal);
// "checked", "model-verified", "unverified".
std::string Describe(v1::Verification verification);
// "1280x800".
std::string Describe(const v1::Size& size);
// "400x300 at (10, 20)".
std::string Describe(const v1::Region& region);
// "1,204 tokens in (900 cached), 85 out, $0.0042".
std::string Describe(const v1::Usage& usage);
// "autonomous", "direct", "predict".
std::string Describe(v1::Mode mode);
// "continue", "done", "fail".
std::string Describe(v1::PredictStatus status);
// A line on a session that waits for calls. Empty for an autonomous one.
std::string DescribeMode(const v1::SessionSpec& spec);
// Lines on the commit, the typed result and the outputs, if there are any.
std::string DescribeProducts(const v1::SessionResult& result);
// What a person found out about a commit: "posted", "not posted".
std::string DescribeFinding(v1::Commit commit);
// "running", "succeeded (unverified)", "failed (step limit)".
std::string DescribeState(const v1::Session& session);
// Lines that say where the session stands, what that is worth, and what it used.
std::string Summarize(const v1::Session& session);

}  // namespace steadyhand::cli
