#include "services/planner/dispatch/dispatcher.h"

#include "services/lib/base/log.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/journal/session_key.h"

namespace steadyhand::planner {
namespace {

constexpr int kRenewalsPerClaim = 5;
// Taking a few at a time spreads a burst over the planners.
constexpr int kMostClaimsAtOnce = 16;

}  // namespace

Dispatcher::Job::Job(const Surroundings& surroundings, const wire::ClaimedSession& claimed,
                     Doorbell& work)
    : runner(surroundings, claimed), thread([this, &work] {
        runner.Run();
        done = true;
        work.Ring();
      }) {}

Dispatcher::Dispatcher(const Surroundings& surroundings, std::string address, Doorbell& work,
                       Doorbell& deliveries)
    : surroundings_(surroundings),
      address_(std::move(address)),
      claim_duration_(FromProto(surroundings.settings.config.timers().claim())),
      renewal_interval_(claim_duration_ / kRenewalsPerClaim),
      work_(work),
      deliveries_(deliveries),
      claimer_([this](const std::stop_token& stop) { ClaimWork(stop); }) {
  keepers_.emplace_back([this](const std::stop_token& stop) { RenewClaims(stop); });
  keepers_.emplace_back([this](const std::stop_token& stop) { RenewLeases(stop); });
  keepers_.emplace_back([this](const std::stop_token& stop) { FreeLeasesOfEndedSessions(stop); });
  keepers_.emplace_back([this](const std::stop_token& stop) {
    surroundings_.journal.WatchNotices([this](const wire::Notice& notice) { OnNotice(notice); },
                                       stop);
  });
}

Dispatcher::~Dispatcher() {
  // First, or it would claim the yielded sessions back.
  claimer_.request_stop();
  claimer_.join();
  ForEachRunner([](Runner& runner) { runner.Quit(); });
  keepers_.clear();
  jobs_.clear();
}

void Dispatcher::ForEachRunner(absl::FunctionRef<void(Runner&)> visit) {
  const std::lock_guard lock(mutex_);
  for (Job& job : jobs_) {
    if (!job.done) visit(job.runner);
  }
}

void Dispatcher::ForRunnersOf(const wire::SessionKey& session,
                              absl::FunctionRef<void(Runner&)> visit) {
  ForEachRunner([&](Runner& runner) {
    if (IsSame(runner.claim().session(), session)) visit(runner);
  });
}

wire::ClaimSessionsRequest Dispatcher::NextClaim() {
  const wire::PlannerConfig& config = surroundings_.settings.config;
  wire::ClaimSessionsRequest request;
  request.set_owner(address_);
  *request.mutable_duration() = ToProto(claim_duration_);
  request.set_reader_version(kReaderVersion);
  for (const auto& [pool, count] : surroundings_.pools.CountIdle()) {
    (*request.mutable_idle_executors())[pool] = count;
  }
  // Predict sessions name no pool, and need no executor.
  (*request.mutable_idle_executors())[""] = config.max_sessions();
  for (const auto& [tenant, limits] : config.tenants()) {
    (*request.mutable_max_running())[tenant] = limits.max_running();
  }
  request.set_default_max_running(config.default_tenant().max_running());
  const std::lock_guard lock(mutex_);
  // Only a claim that asks the executor finds out that the record has lost commits. Without one,
  // the session would wait for the lease to expire, and then run again.
  for (const std::string& pool : std::exchange(pools_ahead_of_record_, {})) {
    (*request.mutable_idle_executors())[pool] += kMostClaimsAtOnce;
  }
  jobs_.remove_if([](const Job& job) { return job.done.load(); });
  request.set_limit(
      std::min(kMostClaimsAtOnce, config.max_sessions() - static_cast<int>(jobs_.size())));
  return request;
}

void Dispatcher::ClaimWork(const std::stop_token& stop) {
  bool failing = false;
  // New work rings the bell. The timer is for claims that lapse, which nothing announces.
  for (; !stop.stop_requested(); work_.Await(renewal_interval_, stop)) {
    const wire::ClaimSessionsRequest request = NextClaim();
    if (request.limit() <= 0) continue;
    const auto response = surroundings_.journal.ClaimSessions(request);
    if (!response.ok() && !failing) {
      LogWarning("cannot claim sessions", {{"error", response.status().message()}});
    }
    failing = !response.ok();
    if (failing) continue;
    ready_ = true;
    for (const wire::ClaimedSession& claimed : response->sessions()) {
      ForRunnersOf(claimed.claim().session(), [](Runner& outdated) { outdated.Quit(); });
      const std::lock_guard lock(mutex_);
      jobs_.emplace_back(surroundings_, claimed, work_);
    }
    if (response->sessions_size() == request.limit()) work_.Ring();
  }
}

void Dispatcher::RenewClaims(const std::stop_token& stop) {
  while (Pause(renewal_interval_, stop)) {
    wire::RenewClaimsRequest request;
    *request.mutable_duration() = ToProto(claim_duration_);
    ForEachRunner([&](const Runner& runner) { *request.add_claims() = runner.claim(); });
    if (request.claims().empty()) continue;
    const auto response = surroundings_.journal.RenewClaims(request, 2 * renewal_interval_);
    if (!response.ok()) continue;
    for (const wire::Claim& lost : response->lost()) {
      ForRunnersOf(lost.session(), [&](Runner& runner) {
        if (runner.claim().epoch() == lost.epoch()) runner.Quit();
      });
    }
    for (const wire::SessionKey& session : response->with_messages()) {
      ForRunnersOf(session, [](Runner& runner) { runner.Interrupt(); });
    }
  }
}

// On a thread of its own, so that sessions keep their desktops while the record is away.
void Dispatcher::RenewLeases(const std::stop_token& stop) {
  // In turns, since hundreds of calls at once would hold up the steps that fall among them.
  constexpr size_t kTurns = 20;
  for (size_t turn = 0; Pause(renewal_interval_ / kTurns, stop); turn = (turn + 1) % kTurns) {
    ForEachRunner([&](Runner& runner) {
      const std::string& name = runner.claim().session().name();
      if (std::hash<std::string>()(name) % kTurns == turn) runner.RenewLease();
    });
  }
}

// For when a planner died between recording the end and releasing the desktop.
void Dispatcher::FreeLeasesOfEndedSessions(const std::stop_token& stop) {
  std::set<std::string> queued_holders;
  while (Pause(claim_duration_, stop)) {
    const std::set<std::string> queued_before = std::exchange(queued_holders, {});
    for (const Pools::Member& member : surroundings_.pools.Members()) {
      if (stop.stop_requested()) return;
      if (!member.status.has_session()) continue;
      const wire::SessionKey& holder = member.status.session();
      bool ours = false;
      ForRunnersOf(holder, [&](const Runner&) { ours = true; });
      if (ours) continue;
      const absl::StatusOr<v1::Session> session = surroundings_.journal.ReadSession(holder);
      if (session.ok() && HasEnded(*session)) member.link->Release(holder).IgnoreError();
      if (!session.ok() || session->state() != v1::SESSION_STATE_QUEUED) continue;
      queued_holders.insert(IdOf(holder));
      // Seen once, it may be a lease that is about to be committed.
      if (!queued_before.contains(IdOf(holder))) continue;
      const std::lock_guard lock(mutex_);
      pools_ahead_of_record_.insert(member.pool);
    }
  }
}

void Dispatcher::OnNotice(const wire::Notice& notice) {
  if (notice.has_log()) {
    surroundings_.newsroom.AnnounceLog(notice.log());
  } else if (notice.has_inbox()) {
    ForRunnersOf(notice.inbox(), [](Runner& runner) { runner.Interrupt(); });
  } else if (notice.has_deliveries()) {
    deliveries_.Ring();
  } else {
    if (notice.everything()) surroundings_.newsroom.AnnounceEveryLog();
    work_.Ring();
  }
}

}  // namespace steadyhand::planner
