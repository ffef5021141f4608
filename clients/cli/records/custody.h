#pragma once

#include <string>

#include "clients/cli/recorders.h"

// The commands that say what is kept, and for how long.
namespace steadyhand::cli {

struct CustodyOptions : HistoryOptions {
  // A time, "forever", or empty to leave it as it is.
  std::string images;
  std::string events;
  std::string session;
  bool all = false;
  bool release = false;
  std::string reason;
  std::string request_id;
  bool yes = false;
};

absl::Status ShowOrSetRetention(const CustodyOptions& options);
absl::Status SetLegalHold(const CustodyOptions& options);
absl::Status DeleteSession(const CustodyOptions& options);

}  // namespace steadyhand::cli
