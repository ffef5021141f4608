#include "tests/integration/faults/rig/cluster.h"

#include <sys/stat.h>

#include <iostream>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "services/local/stack/environment.h"
#include "tests/support/blank_database.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

namespace fs = std::filesystem;

constexpr char kPoolName[] = "executors.test";

std::string FreeAddress() { return absl::StrCat("127.0.0.1:", Must(process::FreePort())); }

fs::path ProgramToTest(const std::string& name) {
  const char* folder = std::getenv("STEADYHAND_TEST_PROGRAMS");
  return folder == nullptr ? ProgramPath(name) : fs::absolute(folder) / name;
}

void AddArguments(Program::Options& program, const std::vector<std::string>& more) {
  program.command.arguments.insert(program.command.arguments.end(), more.begin(), more.end());
}

size_t PlaceOf(const std::string& address, const std::vector<std::string>& addresses) {
  return std::ranges::find(addresses, address) - addresses.begin();
}

}  // namespace

Cluster::Cluster(Options options)
    : options_(std::move(options)),
      model_(options_.script),
      database_folder_(options_.database_folder.empty() ? folder_.path() / "postgres"
                                                        : options_.database_folder),
      database_(Must(
          local::Postgres::Prepare({.folder = BlankDatabase(database_folder_), .fsync = false}))),
      database_port_(Must(process::FreePort())) {
  fs::create_directory(folder_.path() / "logs");
  chmod(shared().c_str(), 0777);
  fs::copy_file(ProgramToTest("input-logger"), shared() / "input-logger");
  Must(WriteFile(folder_.path() / "planner.yaml", "timers: " + options_.timers));

  postgres_.emplace(Program::Options{.name = "postgres",
                                     .command = database_.ServerCommand(database_port_),
                                     .log = LogPath("postgres"),
                                     .stop_signal = SIGQUIT,
                                     .with_children = true});
  postgres().Start();
  const int executor_port = Must(process::FreePort());
  for (int i = 0; i < options_.executors; ++i) AddExecutor(executor_port);
  for (int i = 0; i < options_.recorders; ++i) AddRecorder();
  if (options_.named_executors) NameExecutors(0, *options_.named_executors);
  for (int i = 0; i < options_.planners; ++i) AddPlanner();

  std::vector<Program*> callers;
  callers.reserve(planners_.size());
  for (Program& planner : planners_) callers.push_back(&planner);
  const auto add_proxy = [&](const std::string& service, const std::string& route,
                             const std::string& target, Program& callee) {
    if (route == target) return;
    call_proxies_.emplace_back(network_, CallProxy::Options{"steadyhand.internal.v1." + service,
                                                            route, target, &callee, callers});
  };
  for (size_t i = 0; i < executors_.size(); ++i) {
    add_proxy("Executor", executor_routes_[i], executors_[i].address(), executors_[i]);
    executors_[i].Start();
  }
  Must(local::AwaitPostgres(database_port_, absl::Minutes(1)));
  for (size_t i = 0; i < recorders_.size(); ++i) {
    add_proxy("Journal", journal_routes_[i], journals_[i], recorders_[i]);
    recorders_[i].Start();
  }
  for (Program& planner : planners_) planner.Start();
}

Cluster::~Cluster() {
  if (::testing::Test::HasFailure() || std::uncaught_exceptions() > 0) {
    const fs::path kept = fs::temp_directory_path() / ("steadyhand-failure-" + RandomHex(4));
    std::error_code ignored;
    fs::copy(folder_.path() / "logs", kept, ignored);
    for (const auto& entry : fs::directory_iterator(shared(), ignored)) {
      if (entry.path().extension() == ".log") fs::copy(entry, kept, ignored);
    }
    std::cerr << "The logs are in " << kept.string() << '\n';
  }
  // With their callers gone and their links up, the proxies have nothing left to wait for.
  for (auto* tier : {&planners_, &recorders_, &executors_}) {
    for (Program& program : *tier) {
      program.set_link(Link::kUp);
      program.Wake();
      if (tier != &executors_) program.Kill();
    }
  }
  postgres().set_link(Link::kUp);
}

fs::path Cluster::LogPath(const std::string& name) const {
  return folder_.path() / "logs" / (name + ".log");
}

Program::Options Cluster::Service(const std::string& kind, size_t index,
                                  const std::string& address) const {
  const std::string name = absl::StrCat(kind, "-", index);
  return {.name = name,
          .address = address,
          .command = {.arguments = {ProgramToTest("steadyhand-" + kind), "--listen", address},
                      .environment = local::KeylessEnvironment(process::CurrentEnvironment(), {})},
          .log = LogPath(name)};
}

// Like pods, the executors have one port and an address each.
void Cluster::AddExecutor(int port) {
  const std::string route = absl::StrCat("127.0.0.", executors_.size() + 1, ":", port);
  executor_routes_.push_back(route);
  Program::Options executor =
      Service("executor", executors_.size(), options_.proxies ? FreeAddress() : route);
  AddArguments(executor, {"--screen", options_.screen, "--dir", folder_.path() / executor.name,
                          "--share", shared()});
  AddArguments(executor, options_.executor_flags);
  if (geteuid() == 0) {
    desktop_users_.push_back(Must(local::DesktopUser::Reserve()));
    AddArguments(executor, {"--desktop-user", absl::StrCat(desktop_users_.back().id())});
  }
  executors_.emplace_back(std::move(executor));
}

void Cluster::AddRecorder() {
  int database_port = database_port_;
  const size_t index = recorders_.size();
  journals_.push_back(FreeAddress());
  journal_routes_.push_back(options_.proxies ? FreeAddress() : journals_.back());
  if (options_.proxies) {
    const auto link = [this, index] {
      return std::max(postgres().link(), recorders_[index].link());
    };
    database_port = database_proxies_.emplace_back(database_port, link).port();
  }
  Program::Options recorder = Service("recorder", index, FreeAddress());
  AddArguments(recorder, {"--journal-listen", journals_.back()});
  recorder.command.environment[local::kDatabaseUrlVariable] = database_.Url(database_port);
  recorders_.emplace_back(std::move(recorder));
}

void Cluster::AddPlanner() {
  Program::Options planner = Service("planner", planners_.size(), FreeAddress());
  process::Environment& environment = planner.command.environment;
  environment["ANTHROPIC_BASE_URL"] = model_.url();
  environment["ANTHROPIC_API_KEY"] = model_.api_key();
  std::string pool = absl::StrJoin(executor_routes_, ",");
  if (options_.named_executors) {
    pool = kPoolName + pool.substr(pool.rfind(':'));
    // nss_wrapper answers getaddrinfo from this file.
    environment["LD_PRELOAD"] = "libnss_wrapper.so";
    environment["NSS_WRAPPER_HOSTS"] = folder_.path() / "hosts";
    // ASan ends a program that loads a library in that way.
    environment["NSS_WRAPPER_DISABLE_DEEPBIND"] = "1";
  }
  relays_.push_back(FreeAddress());
  AddArguments(planner,
               {"--relay-listen", relays_.back(), "--journal", absl::StrJoin(journal_routes_, ","),
                "--pool", "default=" + pool, "--config", folder_.path() / "planner.yaml"});
  planners_.emplace_back(std::move(planner));
}

Program& Cluster::ExecutorAt(const std::string& address) {
  return executors_.at(PlaceOf(address, executor_routes_));
}

Program& Cluster::PlannerAt(const std::string& relay_address) {
  return planners_.at(PlaceOf(relay_address, relays_));
}

void Cluster::NameExecutors(int first, int end) {
  const fs::path file = folder_.path() / "hosts";
  std::string hosts;
  for (int i = first; i < end; ++i)
    absl::StrAppend(&hosts, "127.0.0.", i + 1, " ", kPoolName, "\n");
  Must(WriteFile(file, hosts));
}

process::Environment Cluster::DatabaseVariables() const {
  return {{"PATH", database_.Program("").string() + ":/usr/bin:/bin"},
          {"PGHOST", "127.0.0.1"},
          {"PGPORT", absl::StrCat(database_port_)},
          {"PGUSER", "steadyhand"},
          {"PGPASSWORD", Must(ReadFile(database_folder_ / "password"))},
          {"PGDATABASE", "postgres"}};
}

void Cluster::BackUpDatabase() { CopyDatabase("data", "backup"); }

void Cluster::RestoreDatabase() { CopyDatabase("backup", "data"); }

void Cluster::CopyDatabase(const std::string& from, const std::string& to) {
  const fs::path home = database_folder_ / "server";
  postgres().Stop();
  fs::remove_all(home / to);
  const process::Finished copy =
      Must(process::Run({.arguments = {"cp", "-a", home / from, home / to}}, absl::Minutes(1)));
  if (copy.status != 0) throw std::runtime_error(copy.output);
  postgres().Start();
}

}  // namespace steadyhand::testing
