#pragma once

#include <memory>
#include <string>
#include <vector>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.pb.h"
#include "steadyhand/v1/event.pb.h"
#include "steadyhand/v1/ledger.pb.h"
#include "steadyhand/v1/planner.pb.h"
#include "tests/integration/faults/rig/cluster.h"

namespace steadyhand::testing {

// A cluster's caller, who also looks at its executors and applications. Calls go around the
// proxies, are repeated while services are away, and throw if they fail. Thread-safe.
class Observer {
 public:
  // Waits until every executor is idle, and every planner and recorder answers.
  explicit Observer(Cluster& cluster);
  ~Observer();

  // A session whose input-logger covers the screen. `task` must be unique and fit for a file name.
  v1::SessionSpec Spec(const std::string& task,
                       const std::vector<std::string>& logger_flags = {}) const;
  // Returns the session's name.
  std::string Create(const v1::SessionSpec& spec);
  // Asks only once.
  absl::StatusOr<v1::Session> TryCreate(const v1::CreateSessionRequest& request);
  void Cancel(const std::string& name);
  v1::Session Get(const std::string& name);
  v1::Session AwaitEnd(const std::string& name);
  // The number of executors that a planner knows.
  int PoolSize();

  std::vector<v1::Session> Sessions();
  std::vector<v1::Event> History(const std::string& name);
  std::vector<v1::Event> History(const std::string& name, v1::Event::KindCase kind);
  // Its first page.
  std::vector<v1::SignedEntry> Ledger();
  std::string Blob(const v1::BlobRef& ref);
  // The planner that claimed the session last, and the executor that it leased last.
  Program& PlannerOf(const std::string& name);
  Program& ExecutorOf(const std::string& name);

  // UNREACHABLE if it does not answer at once.
  static wire::ExecutorStatus StatusOf(const Program& executor);
  bool AllExecutorsBecomeIdle();

  // What the task's input-logger has received: "launch", "click X Y" or a key's name each.
  std::vector<std::string> Inputs(const std::string& task) const;

 private:
  struct Stubs;

  Cluster& cluster_;
  const std::unique_ptr<Stubs> stubs_;
};

}  // namespace steadyhand::testing
