#pragma once

#include <string>

#include <absl/strings/string_view.h>

// The binary frames of application/vnd.amazon.eventstream.
namespace steadyhand::stand_in {

std::string EventFrame(absl::string_view type, absl::string_view payload);
std::string ExceptionFrame(absl::string_view type, absl::string_view payload);

}  // namespace steadyhand::stand_in
