#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/process/child.h"
#include "services/local/stack/folder.h"

namespace steadyhand::local {

class DesktopUser;
class Postgres;
class Supervised;

// PostgreSQL and the services, as separate processes on loopback. A process that dies is started
// again on the same ports. None outlives this process, however it ends. The services use
// mutual TLS among themselves. The public ports are plaintext, and need an API key.
//
// The processes are named "postgres", "recorder", "recorder-1", ..., "planner-0", ...,
// "executor-0", ... and "gateway"; `Folder` says where their ids and logs are.
class Stack {
 public:
  struct Options {
    // Holds the database, which a later stack finds again. Made if it is missing.
    std::filesystem::path dir;
    // With no planner and no executor, the stack only serves the history.
    int planners = 1;
    int executors = 1;
    int recorders = 1;
    // Whether to serve HTTP and the console.
    bool gateway = false;
    std::string screen = "1280x800";
    // The planners' configuration file, if any.
    std::filesystem::path config;
    // Folders that the desktops must see although they have a private /tmp.
    std::vector<std::filesystem::path> shared_folders;
    std::vector<std::string> executor_flags;
    std::vector<std::string> planner_flags;
    std::vector<std::string> recorder_flags;
    // More variables for the services. Only planners get a model's, and giving any of those here
    // keeps all of this process's own from them.
    process::Environment environment;
    // Off, a crash of the machine may corrupt the database. Only for tests.
    bool fsync = true;
    // Where the services' programs are. Empty: beside this one.
    std::filesystem::path programs;
    // Told, on any thread, when a process has died.
    std::function<void(const std::string& message)> on_death;
  };

  // The pool that the executors form.
  static constexpr char kPool[] = "default";

  // Returns once every service is ready. ALREADY_EXISTS: another stack uses the folder.
  // CANCELLED: `stop` was requested. If a process fails to start, the error ends with its log.
  static absl::StatusOr<std::unique_ptr<Stack>> Start(const Options& options,
                                                      const std::stop_token& stop = {});
  // Stops the gateway, planners, executors, recorders and PostgreSQL, in that order.
  ~Stack();

  // Whether each desktop runs as a user of its own, which only root can arrange.
  static bool SeparatesDesktops();

  const Folder& folder() const { return folder_; }
  const Endpoints& endpoints() const { return endpoints_; }
  const std::string& database_url() const { return database_url_; }

 private:
  using Tier = std::vector<std::unique_ptr<Supervised>>;

  Stack(Options options, Folder folder, UniqueFd lock);

  absl::StatusOr<std::string> StartExecutors();
  absl::Status StartPostgres();
  absl::Status StartGateway();
  absl::StatusOr<std::string> StartRecorders();
  absl::Status StartPlanners(const std::string& journals, const std::string& executors);
  std::filesystem::path ProgramOf(const std::string& service) const;
  process::Command ServiceCommand(const std::string& service, const std::string& address) const;
  absl::Status Supervise(Tier& tier, const std::string& name, process::Command command,
                         int stop_signal, std::function<bool()> is_ready);

  Options options_;
  Folder folder_;
  UniqueFd lock_;
  Endpoints endpoints_;
  std::string database_url_;
  std::unique_ptr<Postgres> postgres_;
  std::vector<DesktopUser> desktop_users_;
  Tier database_;
  Tier recorders_;
  Tier executors_;
  Tier planners_;
  Tier gateway_;
};

}  // namespace steadyhand::local
