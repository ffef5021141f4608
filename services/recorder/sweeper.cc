#include "services/recorder/sweeper.h"

#include "services/lib/base/log.h"
#include "services/lib/base/wait.h"
#include "services/recorder/store/uploads.h"

namespace steadyhand::recorder {

void SweepUploads(sql::Database& database, const std::stop_token& stop) {
  constexpr absl::Duration kInterval = absl::Minutes(10);
  absl::StatusOr<bool> more;
  do {
    more = database.Run(ExpireUploads);
    if (!more.ok() && !stop.stop_requested()) {
      LogWarning("cannot delete expired uploads", {{"error", more.status().message()}});
    }
  } while (Pause(more.value_or(false) ? absl::ZeroDuration() : kInterval, stop));
}

}  // namespace steadyhand::recorder
