#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "services/executor/computer/computer.h"

namespace steadyhand::executor {

// Adds a sentence to the result's message.
void Remark(Performed& performed, absl::string_view sentence);
Performed Ended(v1::Outcome outcome, absl::string_view sentence = "");
// Also says that no input was sent.
Performed Refused(const absl::Status& why);
Performed StoppedBeforeItBegan();

}  // namespace steadyhand::executor
