#pragma once

#include <string>
#include <vector>

#include "services/executor/lease/executor.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "tests/support/checks.h"
#include "tests/unit/executor/fake_workstation.h"

namespace steadyhand::executor {

using ::testing::ElementsAre;
using testing::Eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::IsError;
using testing::Must;

inline constexpr v1::Outcome kDone = v1::OUTCOME_DONE;
inline constexpr v1::Outcome kFailed = v1::OUTCOME_FAILED;
inline constexpr v1::Outcome kRefused = v1::OUTCOME_REFUSED;
inline constexpr v1::Outcome kSkipped = v1::OUTCOME_SKIPPED;
inline constexpr v1::Outcome kUnknown = v1::OUTCOME_UNKNOWN;

inline constexpr auto kStays = [] { return false; };
inline constexpr auto kLeaves = [] { return true; };

template <typename Result>
std::string Reason(const Result& result) {
  return ReasonOf(testing::StatusOf(result));
}

inline std::vector<v1::Outcome> Outcomes(const absl::StatusOr<wire::BatchReport>& answer) {
  Must(answer.status());
  std::vector<v1::Outcome> outcomes;
  for (const v1::ActionResult& result : answer->results()) outcomes.push_back(result.outcome());
  return outcomes;
}

inline wire::SessionKey Session(const std::string& name, const std::string& tenant = "default") {
  wire::SessionKey key;
  key.set_tenant(tenant);
  key.set_name(name);
  return key;
}

inline wire::Lease AtEpoch(wire::Lease lease, int64_t epoch) {
  lease.set_epoch(epoch);
  return lease;
}

// A text that begins with "?" becomes an action that sends no input.
inline wire::PerformRequest Request(const wire::Lease& lease, const std::string& previous,
                                    const std::string& hash,
                                    const std::vector<std::string>& texts) {
  wire::PerformRequest request;
  *request.mutable_lease() = lease;
  request.set_previous_batch_hash(previous);
  request.set_batch_hash(hash);
  for (const std::string& text : texts) {
    if (text[0] == '?') {
      request.add_actions()->mutable_view_file()->set_path(text.substr(1));
    } else {
      request.add_actions()->mutable_type_text()->set_text(text);
    }
  }
  return request;
}

class ExecutorTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(Becomes(v1::EXECUTOR_STATE_IDLE)); }

  bool Becomes(v1::ExecutorState state) {
    return Eventually([&] { return executor_.status().state() == state; });
  }

  absl::StatusOr<wire::Lease> Acquire(const wire::SessionKey& session = Session("sessions/a"),
                                      int64_t epoch = 1) {
    wire::AcquireRequest request;
    *request.mutable_session() = session;
    request.set_epoch(epoch);
    ASSIGN_OR_RETURN(const wire::AcquireResponse response, executor_.Acquire(request, kStays));
    wire::Lease lease;
    lease.set_token(response.token());
    return AtEpoch(lease, epoch);
  }

  absl::StatusOr<wire::BatchReport> Perform(const wire::Lease& lease, const std::string& previous,
                                            const std::string& hash,
                                            const std::vector<std::string>& texts) {
    return executor_.Perform(Request(lease, previous, hash, texts), kStays);
  }

  // Leaves the lease's first batch, "b1", running in its "slow" action, with no caller.
  void StartAndLeave(const wire::Lease& lease, const std::vector<std::string>& texts) {
    ASSERT_THAT(executor_.Perform(Request(lease, "", "b1", texts), kLeaves),
                IsError(absl::StatusCode::kCancelled, "gone"));
    ASSERT_TRUE(
        Eventually([&] { return !desk_.Typed().empty() && desk_.Typed().back() == "slow"; }));
  }

  const LeaseTimers timers_;
  FakeDesk desk_;
  Executor executor_{std::make_unique<FakeWorkstation>(desk_), timers_};
};

}  // namespace steadyhand::executor
