#pragma once

#include <string>

#include <absl/status/status.h>

#include "services/lib/rpc/credentials.h"

namespace steadyhand::access_check {

// Prints what was not as it should be, and counts.
class Tally {
 public:
  void Expect(bool holds, const std::string& claim, const std::string& observed);

  int checks() const { return checks_; }
  int failures() const { return failures_; }

 private:
  int checks_ = 0;
  int failures_ = 0;
};

struct PublicPorts {
  std::string planner;
  std::string recorder;
  // With the bootstrap key.
  rpc::Credentials credentials;
};

// Tries every kind of wrong key, and a right one, on every method that the ports serve. It works in
// two tenants of its own, whose sessions never start. It needs a blob in the default tenant's
// history, and runs a session of one step there if it finds none.
//
// An error means that the checks could not be made.
absl::Status CheckPublicPorts(const PublicPorts& ports, Tally& tally);

struct InternalPorts {
  std::string executor_tls_dir;
  std::string journal;
  std::string executor;
};

// Tries an executor's certificate, no certificate and plaintext on every method of the two.
absl::Status CheckInternalPorts(const InternalPorts& ports, Tally& tally);

}  // namespace steadyhand::access_check
