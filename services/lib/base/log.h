#pragma once

#include <initializer_list>
#include <utility>

#include <absl/strings/string_view.h>

namespace steadyhand {

using LogFields = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

// Each writes one JSON object on a line of stderr. Keep `message` constant, and put what varies
// in fields such as "session" and "error".
void LogInfo(absl::string_view message, LogFields fields = {});
void LogWarning(absl::string_view message, LogFields fields = {});
void LogError(absl::string_view message, LogFields fields = {});

}  // namespace steadyhand
