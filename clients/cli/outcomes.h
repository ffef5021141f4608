#pragma once

#include <string>

#include "clients/cli/options.h"
#include "steadyhand/v1/turn.pb.h"

// What came of actions and predictions: in printable lines, and as an exit code.
namespace steadyhand::cli {

using Actions = google::protobuf::RepeatedPtrField<v1::Action>;

// A line with the outcome of `action`, which is in words, and then up to `most_output` bytes each
// of its message, what it saw and what it printed.
std::string Format(absl::string_view action, const v1::ActionResult& result, size_t most_output);
std::string Format(const Actions& actions, const v1::ActResponse& response);
std::string Format(const v1::PredictResponse& response);
// What an answer says apart from its results: news, a grade, and how the session has ended.
std::string FormatNews(const v1::ActResponse& response);

// `claims`: the request said that its goal is reached.
ExitCode ExitCodeOf(const v1::ActResponse& response, bool claims);

// Adds a screenshot, unless the last action gives a picture by itself.
void EndWithPicture(v1::ActRequest& request);
// Its frame, with the grid if it has one.
const v1::Frame& PictureOf(const v1::ActionResult& result);
// The index of the result whose picture `ActResponse.image` is, or -1.
int LastWithFrame(const v1::ActResponse& response);

}  // namespace steadyhand::cli
