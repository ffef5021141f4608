#include "tests/integration/faults/rig/fault_plan.h"

#include <algorithm>
#include <array>
#include <random>

#include <absl/strings/str_cat.h>

namespace steadyhand::testing {
namespace {

// Deals every card once before it deals any again.
template <typename Card>
class Deck {
 public:
  explicit Deck(std::vector<Card> cards) : cards_(std::move(cards)) {}

  Card Deal(std::mt19937& random) {
    if (dealt_ % cards_.size() == 0) std::ranges::shuffle(cards_, random);
    return cards_[dealt_++ % cards_.size()];
  }

 private:
  std::vector<Card> cards_;
  size_t dealt_ = 0;
};

std::vector<std::string> Moments() {
  std::vector<std::string> moments(4);
  for (const char* call :
       {"Submit", "Acquire", "Append desktop_leased", "Renew", "Append batch_started", "Perform",
        "Append batch_finished", "Fence", "Append session_ended", "Release"}) {
    moments.push_back(absl::StrCat("before ", call));
    moments.push_back(absl::StrCat("after ", call));
  }
  return moments;
}

std::vector<Fault> Kinds(bool spare_executors) {
  std::vector<Fault> kinds = {{Role::kPlanner, Harm::kTerminate},
                              {Role::kRecorder, Harm::kTerminate},
                              {Role::kPlanner, Harm::kDrop},
                              {Role::kPlanner, Harm::kDrop},
                              {Role::kExecutor, Harm::kOvertake}};
  // Planners hold the most state, and so get a double share.
  for (const Role role :
       {Role::kPlanner, Role::kPlanner, Role::kRecorder, Role::kPostgres, Role::kExecutor}) {
    if (role == Role::kExecutor && spare_executors) continue;
    for (const Harm harm : {Harm::kKill, Harm::kFreeze, Harm::kSilence, Harm::kRefuse})
      kinds.push_back({role, harm});
  }
  return kinds;
}

}  // namespace

std::string Fault::Kind() const {
  constexpr std::array kHarms = {"kill", "terminate", "freeze", "silence", "refuse"};
  constexpr std::array kRoles = {"planner", "recorder", "postgres", "executor"};
  if (harm == Harm::kDrop) return "drop a message";
  if (harm == Harm::kOvertake) return "cancel past a delayed batch";
  return absl::StrCat(kHarms.at(static_cast<size_t>(harm)), " ",
                      kRoles.at(static_cast<size_t>(role)));
}

std::vector<Fault> PlanFaults(const PlanOptions& options) {
  std::mt19937 random(options.seed);
  Deck kinds(Kinds(options.spare_executors));
  Deck moments(Moments());
  std::vector<Fault> plan;
  while (std::ssize(plan) < options.faults) {
    Fault& fault = plan.emplace_back(kinds.Deal(random));
    fault.replica = random();
    fault.lead = absl::Milliseconds(random() % 400);
    fault.boundary = fault.harm == Harm::kOvertake ? "before Perform" : moments.Deal(random);
    if (fault.harm == Harm::kDrop && fault.boundary.empty()) fault.boundary = "after Perform";
    // About half of them outlast a claim.
    fault.duration = absl::Milliseconds(random() % 2000);
    if (options.long_outages && random() % 50 == 0) {
      fault.duration +=
          fault.role == Role::kExecutor ? kExecutorPatience + absl::Seconds(15) : absl::Seconds(11);
    }
  }
  return plan;
}

}  // namespace steadyhand::testing
