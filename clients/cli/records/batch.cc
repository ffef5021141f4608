#include "clients/cli/records/batch.h"

#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <absl/time/clock.h>

#include "clients/cli/options.h"
#include "clients/cli/prompt.h"
#include "clients/cli/records/sessions.h"

namespace steadyhand::cli {
namespace {

struct Census {
  int64_t sessions = 0;
  size_t hash_of_names = 0;

  bool operator==(const Census&) const = default;
};

absl::StatusOr<Census> TakeCensus(const BatchOptions& options, const v1::SessionFilter& filter,
                                  absl::FunctionRef<absl::Status(const v1::Session&)> visit) {
  Census census;
  RETURN_IF_ERROR(ForEachSession(options, filter, kAllSessions, [&](const v1::Session& session) {
    ++census.sessions;
    census.hash_of_names = absl::HashOf(census.hash_of_names, session.name());
    return visit(session);
  }));
  return census;
}

}  // namespace

absl::StatusOr<v1::SessionFilter> MakeBatchFilter(const BatchOptions& options) {
  const absl::Time now = absl::Now();
  ASSIGN_OR_RETURN(v1::SessionFilter filter, MakeFilter(options.filter, now));
  if (options.request_id.empty()) return filter;
  for (const auto& [flag, text] :
       {std::pair{"--since", options.filter.since}, {"--until", options.filter.until}}) {
    const std::optional<absl::Duration> age = ParseSpan(text);
    if (!age) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(flag, " ", text,
                     " would be another time in a repeat, so it cannot go with --request-id. Give "
                     "a day or a time, such as ",
                     flag, " ", absl::FormatTime("%FT%TZ", now - *age, absl::UTCTimeZone())));
  }
  return filter;
}

absl::StatusOr<bool> ConfirmBatch(const BatchOptions& options, const v1::SessionFilter& filter,
                                  absl::string_view deed,
                                  absl::FunctionRef<absl::Status(const v1::Session&)> inspect) {
  ListPrinter<v1::Session> printer(options, SessionLayout());
  const auto visit = [&](const v1::Session& session) -> absl::Status {
    RETURN_IF_ERROR(inspect(session));
    return options.dry_run ? printer.Add(session) : absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const Census before, TakeCensus(options, filter, visit));
  if (options.dry_run) printer.Finish();
  Note(absl::StrCat(CountSessions(before.sessions), before.sessions == 1 ? " matches." : " match.",
                    options.dry_run ? " Nothing was done." : ""));
  if (options.dry_run) return false;
  // A repeat gets its first answers, although those sessions match no more.
  if (before.sessions == 0) return options.yes && !options.request_id.empty();
  if (options.yes) return true;
  RETURN_IF_ERROR(Confirm(absl::Substitute(deed, CountSessions(before.sessions))));
  ASSIGN_OR_RETURN(const Census after, TakeCensus(options, filter, [](const v1::Session&) {
                     return absl::OkStatus();
                   }));
  if (after == before) return true;
  return absl::AbortedError("other sessions match now than when you were asked. Nothing was done");
}

std::string PageRequestId(const std::string& id, int page) {
  return page == 1 ? id : absl::StrCat(id, "-page-", page);
}

}  // namespace steadyhand::cli
