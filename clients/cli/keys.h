#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "clients/cli/options.h"

// The `keys` commands.
namespace steadyhand::cli {

struct KeyOptions {
  Location location;
  std::string tenant;
  std::string owner;
  std::vector<std::string> roles;
  // "90d", "12h". Empty: the recorder's default.
  std::string expires;
  // Of the key to revoke: "keys/ID", or the ID alone.
  std::string name;
  std::string request_id;
  bool json = false;
};

// Prints nothing but the secret on standard output, unless JSON is asked for.
absl::Status CreateKey(const KeyOptions& options);
absl::Status ListKeys(const KeyOptions& options);
absl::Status RevokeKey(const KeyOptions& options);

}  // namespace steadyhand::cli
