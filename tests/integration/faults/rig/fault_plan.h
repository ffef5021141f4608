#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/time/time.h>

namespace steadyhand::testing {

enum class Role : uint8_t { kPlanner, kRecorder, kPostgres, kExecutor };

enum class Harm : uint8_t {
  kKill,
  kTerminate,
  kFreeze,
  kSilence,
  kRefuse,
  // One call or answer is lost.
  kDrop,
  // A batch is delayed until its session has been cancelled and its executor fenced.
  kOvertake,
};

struct Fault {
  Role role;
  Harm harm;
  // The victim, unless the boundary's own call has a party in that role.
  unsigned replica = 0;
  // The pause before it strikes, or before it starts to wait for its boundary.
  absl::Duration lead;
  // As in `Passage`. Empty: it strikes at once.
  std::string boundary;
  // How long until the victim is restored.
  absl::Duration duration;

  // Such as "kill planner".
  std::string Kind() const;
};

struct PlanOptions {
  uint32_t seed = 1;
  int faults = 0;
  bool spare_executors = false;
  // Whether one fault in fifty outlasts keepalive and every call's deadline.
  bool long_outages = false;
};

// How long planners bear with an executor. Only a long outage of an executor exceeds it.
inline constexpr absl::Duration kExecutorPatience = absl::Seconds(20);
// Any plan of this length has every boundary, and every harm to every role.
inline constexpr int kFaultsForFullCover = 26;

// The same options give the same plan.
std::vector<Fault> PlanFaults(const PlanOptions& options);

}  // namespace steadyhand::testing
