#include "services/recorder/store/append.h"

#include <algorithm>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/recorder/store/append_plan.h"
#include "services/recorder/store/append_write.h"
#include "services/recorder/store/ending.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/standby.h"

namespace steadyhand::recorder {
namespace {

// The head moves under a call only when a repeat of it, or a new claim, got there first.
constexpr int kTries = 3;
constexpr int kMostAppendsTogether = 256;
constexpr size_t kMostBytesTogether = 16 << 20;

// Returns false if the head moved meanwhile.
absl::StatusOr<bool> TryAppend(sql::Connection& db, const evidence::SigningKey& key,
                               const ParsedAppend& append) {
  ASSIGN_OR_RETURN(auto plans, PlanAppends(db, {&append, 1}));
  ASSIGN_OR_RETURN(const AppendPlan plan, std::move(plans.front()));
  if (plan.done) {
    RETURN_IF_ERROR(AwaitStandby(db));
    return true;
  }
  bool written = false;
  const auto write = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const auto ids, WriteAppends(db, {{plan.id, &plan}}, IfLocked::kWait));
    written = !ids.empty();
    return absl::OkStatus();
  };
  const auto write_and_close = [&]() -> absl::Status {
    const wire::SessionKey& session = append.request->claim().session();
    RETURN_IF_ERROR(Acquire(db, Lock::kTenant, session.tenant()));
    RETURN_IF_ERROR(write());
    return written ? CloseSession(db, key, session, plan.hash) : absl::OkStatus();
  };
  RETURN_IF_ERROR(HasEnded(plan.summary) ? db.Transact(write_and_close) : write());
  return written;
}

}  // namespace

absl::StatusOr<wire::AppendResponse> Append(sql::Connection& db, const evidence::SigningKey& key,
                                            const wire::AppendRequest& request) {
  ASSIGN_OR_RETURN(const ParsedAppend append, ParseAppend(request));
  for (int tried = 0; tried < kTries; ++tried) {
    ASSIGN_OR_RETURN(const bool done, TryAppend(db, key, append));
    if (done) return wire::AppendResponse();
  }
  return absl::UnavailableError(request.claim().session().name() + ": the log keeps moving");
}

absl::StatusOr<wire::AppendTogetherResponse> AppendTogether(
    sql::Connection& db, const wire::AppendTogetherRequest& request) {
  if (request.appends_size() > kMostAppendsTogether ||
      request.ByteSizeLong() > kMostBytesTogether) {
    return absl::InvalidArgumentError(absl::StrCat("a call takes at most ", kMostAppendsTogether,
                                                   " appends, of ", kMostBytesTogether, " bytes"));
  }
  std::vector<ParsedAppend> appends;
  // Of each of those, in the request.
  std::vector<int> places;
  for (int place = 0; place < request.appends_size(); ++place) {
    absl::StatusOr<ParsedAppend> append = ParseAppend(request.appends(place));
    if (!append.ok()) continue;
    appends.push_back(*std::move(append));
    places.push_back(place);
  }
  ASSIGN_OR_RETURN(const auto plans, PlanAppends(db, appends));
  PlansById chosen;
  for (const absl::StatusOr<AppendPlan>& plan : plans) {
    if (plan.ok() && !plan->done && !HasEnded(plan->summary)) chosen.emplace(plan->id, &*plan);
  }
  ASSIGN_OR_RETURN(const std::set<int64_t> written, WriteAppends(db, chosen, IfLocked::kSkip));
  if (std::ranges::any_of(plans, [](const auto& plan) { return plan.ok() && plan->done; })) {
    RETURN_IF_ERROR(AwaitStandby(db));
  }
  wire::AppendTogetherResponse response;
  response.mutable_stored()->Resize(request.appends_size(), false);
  for (size_t i = 0; i < plans.size(); ++i) {
    if (!plans[i].ok()) continue;
    const AppendPlan& plan = *plans[i];
    // Of two appends of one session, only the first was chosen.
    response.set_stored(places[i],
                        plan.done || (written.contains(plan.id) && chosen.at(plan.id) == &plan));
  }
  return response;
}

}  // namespace steadyhand::recorder
