#include "services/recorder/sweeper.h"

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/recorder/custody/deletion.h"
#include "services/recorder/custody/purge.h"

namespace steadyhand::recorder {
namespace {

constexpr absl::Duration kSweepInterval = absl::Seconds(5);

// What is under way is finished first, so that no backlog of half-deleted sessions builds up.
absl::StatusOr<bool> SweepOnce(const Backing& backing) {
  ASSIGN_OR_RETURN(const bool purged, backing.database.Run(PurgeSome));
  if (purged) return true;
  ASSIGN_OR_RETURN(const bool uploads, backing.database.Run(ExpireUploads));
  ASSIGN_OR_RETURN(const bool sessions, backing.database.Run(ExpireSome, backing.signing_key));
  return uploads || sessions;
}

}  // namespace

void Sweep(const Backing& backing, const std::stop_token& stop) {
  absl::Status last;
  while (!stop.stop_requested()) {
    const absl::Time start = SteadyNow();
    const absl::StatusOr<bool> more = SweepOnce(backing);
    // A single failure is usually a blob that was in use at that moment.
    if (!more.ok() && !last.ok() && !stop.stop_requested()) {
      LogWarning("cannot delete what has expired", {{"error", more.status().message()}});
    }
    if (more.value_or(last.ok())) {
      Pause(SteadyNow() - start, stop);
    } else {
      backing.sweep_wanted.Await(kSweepInterval, stop);
    }
    last = more.status();
  }
}

}  // namespace steadyhand::recorder
