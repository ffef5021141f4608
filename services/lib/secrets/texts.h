#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>
#include <google/protobuf/message.h>

namespace steadyhand::secrets {

// Rewrites every string and bytes field of `message`, at any depth, but for those that identify
// something. Returns whether any changed.
bool RewriteTexts(google::protobuf::Message& message,
                  absl::FunctionRef<std::string(absl::string_view)> rewrite);

}  // namespace steadyhand::secrets
