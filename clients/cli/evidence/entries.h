#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "clients/cli/connection.h"
#include "services/lib/evidence/signing.h"
#include "steadyhand/v1/ledger.pb.h"

// What the commands that read ledger entries share.
namespace steadyhand::cli {

// INVALID_ARGUMENT, whatever is wrong with a file.
absl::StatusOr<evidence::PublicKeys> ReadPublicKeys(const std::vector<std::string>& files);

// The entry in `body`, if one of `keys` signed it.
absl::StatusOr<v1::LedgerEntry> OpenEntry(const evidence::PublicKeys& keys, const std::string& body,
                                          const std::string& signature);

// Reads a ledger, oldest first.
class LedgerReader {
 public:
  // `recorder` outlives this. With a `session`, it reads only that one's entries.
  LedgerReader(const Recorder& recorder, const std::string& session);

  // Visits the entries that no earlier call has.
  absl::Status ReadOn(absl::FunctionRef<absl::Status(const v1::SignedEntry&)> visit);

 private:
  const Recorder& recorder_;
  // For the last page, of which so many entries have been visited.
  v1::ListLedgerRequest request_;
  int visited_ = 0;
};

// "2026-03-01 09:30:00 UTC".
std::string FormatUtc(const google::protobuf::Timestamp& time);
// One printable line on what happened, without the session, the time and the actor.
std::string DescribeEntry(const v1::LedgerEntry& entry);

}  // namespace steadyhand::cli
