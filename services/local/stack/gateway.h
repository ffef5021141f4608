#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "services/local/stack/folder.h"

// Asks a local stack's gateway. `url` is "http://127.0.0.1:PORT".
namespace steadyhand::local {

// Asks once.
bool GatewayIsServing(const std::string& url);

// A link that signs in once, with the stack's key, and opens the console at `page`, such as
// "sessions/ID". Empty: its first page.
absl::StatusOr<std::string> ConsoleLink(const Endpoints& endpoints, const std::string& page);

}  // namespace steadyhand::local
