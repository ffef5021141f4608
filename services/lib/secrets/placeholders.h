#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "steadyhand/v1/action.pb.h"
#include "steadyhand/v1/session.pb.h"

// {{secret:NAME}}, which stands for a value everywhere but on its way to the keyboard.
namespace steadyhand::secrets {

using Secrets = google::protobuf::RepeatedPtrField<v1::Secret>;

std::string Placeholder(absl::string_view name);

// Whether any text in `message` holds a placeholder, or the start of one.
bool HoldsPlaceholder(const google::protobuf::Message& message);

// A stretch of text to type: a secret, if there is one, and the plain text after it.
struct Stretch {
  const v1::Secret* secret = nullptr;
  absl::string_view text;
};

// INVALID_ARGUMENT for a placeholder that names none of `declared`.
absl::StatusOr<std::vector<Stretch>> SplitAtPlaceholders(absl::string_view text,
                                                         const Secrets& declared);

// What is typed for the secret now: its value, or the current code of a TOTP seed.
absl::StatusOr<std::string> TypedValue(const v1::Secret& secret);

// Whether the secret may be typed into a window with this title and class.
bool AllowsWindow(const v1::Secret& secret, const std::string& title,
                  const std::string& window_class);

// INVALID_ARGUMENT, in words for the model, unless each placeholder in `action` names one of
// `declared`, is typed or filled in, is no part of a URL, and goes to the browser if its secret
// has an origin. Needs no values.
absl::Status CheckPlaceholders(const v1::Action& action, const Secrets& declared);

}  // namespace steadyhand::secrets
