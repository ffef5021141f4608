#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/integration/faults/rig/audit.h"
#include "tests/integration/faults/rig/scripts.h"

namespace steadyhand::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// A cluster that plays `kScripts` unless it is given another script.
struct Scene {
  explicit Scene(Cluster::Options options) : cluster(WithScript(std::move(options))) {}

  static Cluster::Options WithScript(Cluster::Options options) {
    if (options.script.empty()) options.script = kScripts;
    return options;
  }

  // Holds the first passage at that boundary once the model has played that turn anew.
  Hold HoldInTurn(int turn, const std::string& boundary) {
    const size_t earlier = cluster.model().Requests().size();
    return {cluster.network(), boundary, [this, turn, earlier](const Passage&) {
              const std::vector<ModelRequest> requests = cluster.model().Requests();
              return requests.size() > earlier && requests.back().turn == turn;
            }};
  }

  std::string Create(const std::string& task, const std::vector<std::string>& logger_flags = {}) {
    return observer.Create(observer.Spec(task, logger_flags));
  }

  // Awaits the end, and audits the session.
  v1::Session Finish(const std::string& name) {
    v1::Session session = observer.AwaitEnd(name);
    EXPECT_THAT(Audit(observer.History(name), observer.Inputs(session.spec().goals(0).task())),
                IsEmpty());
    return session;
  }

  v1::Outcome LastOutcome(const std::string& name) {
    const std::vector<v1::Event> batches = observer.History(name, v1::Event::kBatchFinished);
    return batches.at(batches.size() - 1).batch_finished().results(0).outcome();
  }

  Cluster cluster;
  Observer observer{cluster};
};

inline auto Succeeded() { return EndedAs(v1::SESSION_STATE_SUCCEEDED); }

}  // namespace steadyhand::testing
