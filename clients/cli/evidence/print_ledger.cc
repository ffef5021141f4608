#include <iostream>

#include <absl/strings/str_cat.h>

#include "clients/cli/evidence/entries.h"
#include "clients/cli/evidence/evidence.h"
#include "clients/cli/terminal.h"

namespace steadyhand::cli {

absl::Status PrintLedger(const EvidenceOptions& options) {
  // A table is aligned, and so held, only this many rows at a time.
  constexpr size_t kRowsAtOnce = 1000;
  std::string session;
  if (!options.session.empty()) {
    ASSIGN_OR_RETURN(session, ParseSessionName(options.session));
  }
  std::vector<std::vector<std::string>> rows = {{"ENTRY", "TIME", "BY", "SESSION", "WHAT"}};
  bool any = false;
  const auto print = [&](const v1::SignedEntry& stored) {
    if (options.history.json) return PrintJson(stored);
    any = true;
    const v1::LedgerEntry& entry = stored.entry();
    rows.push_back({absl::StrCat(entry.sequence()), FormatUtc(entry.time()),
                    OneLine(entry.actor(), 60), OneLine(entry.session(), 100),
                    DescribeEntry(entry)});
    if (rows.size() == kRowsAtOnce) std::cout << FormatTable(std::exchange(rows, {}));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      ForEachRecorder(options.history, [&](const Recorder& recorder) -> absl::StatusOr<bool> {
        RETURN_IF_ERROR(LedgerReader(recorder, session).ReadOn(print));
        return false;
      }));
  if (!options.history.json && !rows.empty())
    std::cout << (any ? FormatTable(rows) : "No entries.\n");
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
