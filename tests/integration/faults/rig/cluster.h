#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "services/local/postgres/postgres.h"
#include "services/local/stack/desktop_user.h"
#include "tests/integration/faults/rig/call_proxy.h"
#include "tests/integration/faults/rig/tcp_proxy.h"
#include "tests/support/temp_dir.h"
#include "tests/support_model/stand_in.h"

namespace steadyhand::testing {

// The real programs, with a proxy on every hop between them. Nothing is restarted unless the test
// does it. The programs come from $STEADYHAND_TEST_PROGRAMS if that is set. If the test fails,
// their logs are kept.
class Cluster {
 public:
  struct Options {
    // The stand-in's.
    std::string script;
    int planners = 2;
    int recorders = 1;
    int executors = 1;
    // The planners' `timers`, as YAML.
    std::string timers = "{claim: 1s}";
    std::vector<std::string> executor_flags;
    std::string screen = "320x240";
    // Without proxies nothing can be held or cut off, and nothing is slowed down.
    bool proxies = true;
    // If set, planners find the executors by a name, which at first stands for this many.
    std::optional<int> named_executors;
    // Empty: beside the other files.
    std::filesystem::path database_folder;
  };

  explicit Cluster(Options options);
  ~Cluster();

  Network& network() { return network_; }
  StandIn& model() { return model_; }
  Program& postgres() { return postgres_.value(); }
  std::deque<Program>& recorders() { return recorders_; }
  std::deque<Program>& planners() { return planners_; }
  std::deque<Program>& executors() { return executors_; }

  // Where the test reaches the first recorder's Journal.
  const std::string& journal_address() const { return journals_.front(); }
  // The programs that planners know by these addresses.
  Program& ExecutorAt(const std::string& address);
  Program& PlannerAt(const std::string& relay_address);
  // Makes the pool's name stand for the executors from `first` to before `end`.
  void NameExecutors(int first, int end);

  // Holds input-logger. The desktops can write here.
  const std::filesystem::path& shared() const { return shared_.path(); }
  // For lines that go into the kept logs.
  std::filesystem::path LogPath(const std::string& name) const;

  // The whole environment for PostgreSQL's own programs to reach the database.
  process::Environment DatabaseVariables() const;
  // Both stop PostgreSQL, copy its data, and start it again.
  void BackUpDatabase();
  void RestoreDatabase();

 private:
  Program::Options Service(const std::string& kind, size_t index, const std::string& address) const;
  void AddExecutor(int port);
  void AddRecorder();
  void AddPlanner();
  void CopyDatabase(const std::string& from, const std::string& to);

  const Options options_;
  TempDir folder_;
  TempDir shared_;
  StandIn model_;
  const std::filesystem::path database_folder_;
  local::Postgres database_;
  const int database_port_;
  std::vector<local::DesktopUser> desktop_users_;
  std::vector<std::string> journals_;
  // As the planners know them.
  std::vector<std::string> journal_routes_;
  std::vector<std::string> executor_routes_;
  std::vector<std::string> relays_;

  std::optional<Program> postgres_;
  std::deque<Program> recorders_;
  std::deque<Program> executors_;
  std::deque<Program> planners_;
  Network network_;
  std::deque<TcpProxy> database_proxies_;
  std::deque<CallProxy> call_proxies_;
};

}  // namespace steadyhand::testing
