#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "services/local/stack/folder.h"

namespace steadyhand::local {

// Fills the folder's trust folder, which only this user can enter. The services get certificates
// from a new authority. The sealing key, the signing key and the API key, which it returns, stay
// the same from one start to the next.
absl::StatusOr<std::string> PrepareSecrets(const Folder& folder);

}  // namespace steadyhand::local
