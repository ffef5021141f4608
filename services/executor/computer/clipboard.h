#pragma once

#include <string_view>

#include "services/executor/computer/computer.h"
#include "services/executor/desktop/desktop.h"

namespace steadyhand::executor {

// The clipboard's text as `output`. A long one loses its middle, as a command's output does.
absl::StatusOr<Performed> ReportClipboard(Desktop& desktop);

// Whether the desktop would take the text. No error quotes it.
absl::Status CheckForClipboard(const Desktop& desktop, std::string_view text);
absl::Status PutOnClipboard(Desktop& desktop, std::string_view text);

}  // namespace steadyhand::executor
