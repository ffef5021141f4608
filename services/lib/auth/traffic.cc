#include "services/lib/auth/traffic.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::auth {
namespace {

constexpr absl::Duration kBurst = absl::Seconds(10);

absl::Status TooMany(const std::string& finding, absl::string_view flag) {
  const absl::Status status = absl::ResourceExhaustedError(
      absl::StrCat(finding, ", which is the most that ", flag, " allows. Nothing was done"));
  return WithRetryDelay(WithReason(status, reasons::kTooManyCalls), absl::Seconds(1));
}

}  // namespace

absl::StatusOr<Traffic::Place> Traffic::Enter(const std::string& tenant, CallKind kind) {
  const bool streams = kind == CallKind::kStream;
  const int most = streams ? limits_.streams : limits_.calls;
  const char* calls = kind == CallKind::kControls ? " calls for the controls open" : " calls open";
  const char* what = streams ? " streams and waits open" : calls;
  const char* flag = streams ? "--max-streams" : "--max-calls";

  const std::lock_guard lock(mutex_);
  Tenant& own = tenants_[tenant];
  int& of_tenant = own.open[static_cast<size_t>(kind)];
  int& of_all = open_[static_cast<size_t>(kind)];
  if (of_tenant >= most) return TooMany(absl::StrCat("the tenant has ", of_tenant, what), flag);
  if (of_all >= 2 * most) return TooMany(absl::StrCat("all tenants have ", of_all, what), flag);
  const absl::Time now = SteadyNow();
  const absl::Time paid_until = std::max(own.paid_until, now) + absl::Seconds(1) / limits_.rate;
  if (paid_until > now + kBurst) {
    return TooMany(absl::StrCat("the tenant makes ", limits_.rate, " calls a second"),
                   "--max-rate");
  }
  own.paid_until = paid_until;
  ++of_tenant;
  ++of_all;
  return Place(nullptr, [this, &of_tenant, &of_all](void*) {
    const std::lock_guard leaving(mutex_);
    --of_tenant;
    --of_all;
  });
}

}  // namespace steadyhand::auth
