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

// INVALID_ARGUMENT, in words for the model, unless each placeholder in `action` names one of
// `declared`, is typed, and is no part of a URL. Needs no values.
absl::Status CheckPlaceholders(const v1::Action& action, const Secrets& declared);

}  // namespace steadyhand::secrets
