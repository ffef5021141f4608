#pragma once

#include <absl/functional/function_ref.h>

#include "clients/cli/records/filter.h"
#include "clients/cli/records/list_printer.h"

// Lists of sessions.
namespace steadyhand::cli {

inline constexpr size_t kAllSessions = SIZE_MAX;

// Visits the newest `limit` that match, newest first, until `visit` fails. With one recorder it
// holds a page at a time.
absl::Status ForEachSession(const HistoryOptions& options, const v1::SessionFilter& filter,
                            size_t limit,
                            absl::FunctionRef<absl::Status(const v1::Session&)> visit);

// Has only its name if the recorder has its events, but does not list it.
absl::StatusOr<v1::Session> FindSession(const Recorder& recorder, const std::string& name);

Layout<v1::Session> SessionLayout();

// `steadyhand sessions`.
absl::Status ListSessions(const ListOptions& options, const FilterFlags& flags, size_t limit);

// `steadyhand review`.
absl::Status ListDoubts(const ListOptions& options, FilterFlags flags, size_t limit);

}  // namespace steadyhand::cli
