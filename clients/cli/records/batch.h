#pragma once

#include <string>

#include <absl/functional/function_ref.h>

#include "clients/cli/records/filter.h"
#include "clients/cli/records/list_printer.h"

// What the commands share that work on one session, or on all that match a filter.
namespace steadyhand::cli {

struct BatchOptions : ListOptions {
  // Empty: those that `filter` picks.
  std::string session;
  FilterFlags filter;
  std::string request_id;
  bool yes = false;
  bool dry_run = false;
};

// With a request id it refuses an age, which would make a repeat another request.
absl::StatusOr<v1::SessionFilter> MakeBatchFilter(const BatchOptions& options);

// Counts the sessions that match, showing each to `inspect`, and gets leave to `deed` them, which
// has a "$0" for their number. Returns whether to go on. A dry run lists them instead.
absl::StatusOr<bool> ConfirmBatch(const BatchOptions& options, const v1::SessionFilter& filter,
                                  absl::string_view deed,
                                  absl::FunctionRef<absl::Status(const v1::Session&)> inspect);

// The request id of a page, from 1.
std::string PageRequestId(const std::string& id, int page);

}  // namespace steadyhand::cli
