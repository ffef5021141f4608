#include "services/local/stack/stack.h"

#include <csignal>
#include <cstdlib>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/process/port.h"
#include "services/local/postgres/postgres.h"
#include "services/local/stack/desktop_user.h"
#include "services/local/stack/environment.h"
#include "services/local/stack/gateway.h"
#include "services/local/stack/health.h"
#include "services/local/stack/secrets.h"
#include "services/local/stack/supervised.h"

namespace steadyhand::local {
namespace {

absl::StatusOr<std::string> FreeAddress() {
  ASSIGN_OR_RETURN(const int port, process::FreePort());
  return absl::StrCat("127.0.0.1:", port);
}

void AddToList(std::string& list, const std::string& address) {
  absl::StrAppend(&list, list.empty() ? "" : ",", address);
}

absl::StatusOr<std::string> FreeAddresses(int count) {
  std::string list;
  for (int i = 0; i < count; ++i) {
    ASSIGN_OR_RETURN(const std::string address, FreeAddress());
    AddToList(list, address);
  }
  return list;
}

std::string ItemOf(const std::string& list, int index) {
  const std::vector<std::string> items = absl::StrSplit(list, ',');
  return items[index];
}

void AddFlag(process::Command& command, const std::string& flag, const std::string& value) {
  command.arguments.insert(command.arguments.end(), {flag, value});
}

void AddFlags(process::Command& command, const std::vector<std::string>& flags) {
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
}

std::function<bool()> HealthOf(const std::string& address) {
  return [address] { return IsServing(address); };
}

absl::Status AwaitReady(const std::vector<std::unique_ptr<Supervised>>& tier,
                        const std::stop_token& stop) {
  for (const auto& process : tier) RETURN_IF_ERROR(process->AwaitReady(stop));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Stack>> Stack::Start(const Options& options,
                                                    const std::stop_token& stop) {
  Folder folder(options.dir);
  ASSIGN_OR_RETURN(UniqueFd lock, folder.Claim());
  std::unique_ptr<Stack> stack(new Stack(options, std::move(folder), std::move(lock)));
  ASSIGN_OR_RETURN(stack->endpoints_.api_key, PrepareSecrets(stack->folder_));
  ASSIGN_OR_RETURN(stack->endpoints_.planner, FreeAddresses(options.planners));
  ASSIGN_OR_RETURN(stack->endpoints_.recorder, FreeAddresses(options.recorders));
  // The desktops and the gateway come up while the database does.
  ASSIGN_OR_RETURN(const std::string executors, stack->StartExecutors());
  if (options.gateway) RETURN_IF_ERROR(stack->StartGateway());
  RETURN_IF_ERROR(stack->StartPostgres());
  RETURN_IF_ERROR(AwaitReady(stack->database_, stop));
  ASSIGN_OR_RETURN(const std::string journals, stack->StartRecorders());
  RETURN_IF_ERROR(stack->StartPlanners(journals, executors));
  for (const Tier* tier :
       {&stack->gateway_, &stack->recorders_, &stack->planners_, &stack->executors_}) {
    RETURN_IF_ERROR(AwaitReady(*tier, stop));
  }
  RETURN_IF_ERROR(stack->folder_.Publish(stack->endpoints_));
  return stack;
}

Stack::Stack(Options options, Folder folder, UniqueFd lock)
    : options_(std::move(options)), folder_(std::move(folder)), lock_(std::move(lock)) {}

Stack::~Stack() {
  folder_.Withdraw();
  for (Tier* tier : {&gateway_, &planners_, &executors_, &recorders_, &database_}) {
    for (const auto& process : *tier) process->RequestStop();
    tier->clear();
  }
}

bool Stack::SeparatesDesktops() { return geteuid() == 0; }

absl::StatusOr<std::string> Stack::StartExecutors() {
  std::string addresses;
  for (int i = 0; i < options_.executors; ++i) {
    const std::string name = absl::StrCat("executor-", i);
    ASSIGN_OR_RETURN(const std::string address, FreeAddress());
    ASSIGN_OR_RETURN(const std::string health, FreeAddress());
    process::Command command = ServiceCommand("executor", address);
    AddFlag(command, "--health-listen", health);
    AddFlag(command, "--screen", options_.screen);
    AddFlag(command, "--dir", folder_.DataOf(name));
    if (SeparatesDesktops()) {
      ASSIGN_OR_RETURN(DesktopUser user, DesktopUser::Reserve());
      AddFlag(command, "--desktop-user", absl::StrCat(user.id()));
      desktop_users_.push_back(std::move(user));
    }
    for (const std::filesystem::path& shared : options_.shared_folders) {
      AddFlag(command, "--share", std::filesystem::absolute(shared));
    }
    AddFlags(command, options_.executor_flags);
    // SIGTERM would have it wait for its session.
    RETURN_IF_ERROR(Supervise(executors_, name, std::move(command), SIGINT, HealthOf(health)));
    AddToList(addresses, address);
  }
  return addresses;
}

absl::Status Stack::StartPostgres() {
  ASSIGN_OR_RETURN(Postgres postgres, Postgres::Prepare({.folder = folder_.DataOf("postgres"),
                                                         .fsync = options_.fsync}));
  postgres_ = std::make_unique<Postgres>(std::move(postgres));
  ASSIGN_OR_RETURN(const int port, process::FreePort());
  database_url_ = postgres_->Url(port);
  return Supervise(database_, "postgres", postgres_->ServerCommand(port), Postgres::kStopSignal,
                   [port] { return AwaitPostgres(port, absl::Milliseconds(250)).ok(); });
}

absl::StatusOr<std::string> Stack::StartRecorders() {
  std::string journals;
  for (int i = 0; i < options_.recorders; ++i) {
    const std::string address = ItemOf(endpoints_.recorder, i);
    ASSIGN_OR_RETURN(const std::string journal, FreeAddress());
    process::Command command = ServiceCommand("recorder", address);
    AddFlag(command, "--journal-listen", journal);
    AddFlag(command, "--bootstrap-key-file", folder_.api_key_file());
    AddFlag(command, "--signing-key-file", folder_.signing_key_file());
    AddFlags(command, options_.recorder_flags);
    command.environment[kDatabaseUrlVariable] = database_url_;
    RETURN_IF_ERROR(Supervise(recorders_, i == 0 ? "recorder" : absl::StrCat("recorder-", i),
                              std::move(command), SIGTERM, HealthOf(address)));
    AddToList(journals, journal);
  }
  return journals;
}

absl::Status Stack::StartPlanners(const std::string& journals, const std::string& executors) {
  for (int i = 0; i < options_.planners; ++i) {
    const std::string address = ItemOf(endpoints_.planner, i);
    ASSIGN_OR_RETURN(const std::string relay, FreeAddress());
    process::Command command = ServiceCommand("planner", address);
    command.environment = PlannerEnvironment(process::CurrentEnvironment(), options_.environment);
    AddFlag(command, "--relay-listen", relay);
    AddFlag(command, "--journal", journals);
    if (!executors.empty()) AddFlag(command, "--pool", absl::StrCat(kPool, "=", executors));
    AddFlag(command, "--sealing-key-file", folder_.sealing_key_file());
    if (!options_.config.empty()) AddFlag(command, "--config", options_.config);
    AddFlags(command, options_.planner_flags);
    RETURN_IF_ERROR(Supervise(planners_, absl::StrCat("planner-", i), std::move(command), SIGTERM,
                              HealthOf(address)));
  }
  return absl::OkStatus();
}

absl::Status Stack::StartGateway() {
  constexpr char kConsoleVariable[] = "STEADYHAND_CONSOLE_DIR";
  ASSIGN_OR_RETURN(const std::string address, FreeAddress());
  endpoints_.gateway = "http://" + address;
  process::Command command{
      .arguments = {ProgramOf("gateway"), "--listen", address, "--planner", endpoints_.planner,
                    "--recorder", endpoints_.recorder},
      .environment = KeylessEnvironment(process::CurrentEnvironment(), options_.environment)};
  if (const char* folder = std::getenv(kConsoleVariable)) {
    command.environment[kConsoleVariable] = folder;
  }
  return Supervise(gateway_, "gateway", std::move(command), SIGTERM,
                   [url = endpoints_.gateway] { return GatewayIsServing(url); });
}

std::filesystem::path Stack::ProgramOf(const std::string& service) const {
  const std::string name = "steadyhand-" + service;
  return options_.programs.empty() ? SiblingProgram(name) : options_.programs / name;
}

process::Command Stack::ServiceCommand(const std::string& service,
                                       const std::string& address) const {
  return {.arguments = {ProgramOf(service), "--listen", address, "--tls-dir",
                        folder_.TlsDirOf(service)},
          .environment = KeylessEnvironment(process::CurrentEnvironment(), options_.environment)};
}

absl::Status Stack::Supervise(Tier& tier, const std::string& name, process::Command command,
                              int stop_signal, std::function<bool()> is_ready) {
  ASSIGN_OR_RETURN(std::unique_ptr<Supervised> process,
                   Supervised::Start({.name = name,
                                      .command = std::move(command),
                                      .stop_signal = stop_signal,
                                      .is_ready = std::move(is_ready),
                                      .pid_file = folder_.PidFileOf(name),
                                      .log_file = folder_.LogOf(name),
                                      .on_death = options_.on_death}));
  tier.push_back(std::move(process));
  return absl::OkStatus();
}

}  // namespace steadyhand::local
