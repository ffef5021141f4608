#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "clients/cli/recorders.h"

// The commands for auditors.
namespace steadyhand::cli {

struct EvidenceOptions {
  HistoryOptions history;
  std::string session;
  std::string archive;
  std::vector<std::string> public_key_files;
  bool check = false;
  // "SEQUENCE:HASH", or empty.
  std::string expected_entry;
};

// `steadyhand export`.
absl::Status SaveArchive(const EvidenceOptions& options);
// `steadyhand verify`.
absl::StatusOr<ExitCode> VerifyArchive(const EvidenceOptions& options);
// `steadyhand ledger`, without and with `--check`.
absl::Status PrintLedger(const EvidenceOptions& options);
absl::StatusOr<ExitCode> CheckLedger(const EvidenceOptions& options);

}  // namespace steadyhand::cli
