#include "tests/integration/trust/fixture.h"

#include <sys/stat.h>

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/strings/substitute.h>

#include "services/lib/base/files.h"
#include "tests/support/blank_database.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

constexpr char kScript[] = R"(
conversations:
  - match: probe
    turns:
      - calls: [{name: bash, input: {command: "cd $0 && bash probe.sh > probe.out 2>&1"}}]
      - text: Done.
  - turns: [{text: Done.}])";

}  // namespace

TrustTest::TrustTest() : model_(absl::Substitute(kScript, shared_.path().string())) {
  chmod(shared_.path().c_str(), 0777);
  BlankDatabase(shared_.path() / "stack" / "postgres");
  stack_ = Must(local::Stack::Start({.dir = shared_.path() / "stack",
                                     .screen = "640x480",
                                     .shared_folders = {shared_.path()},
                                     .environment = {{"ANTHROPIC_BASE_URL", model_.url()},
                                                     {"ANTHROPIC_API_KEY", model_.api_key()}},
                                     .fsync = false,
                                     .programs = ProgramPath("")}));
}

pid_t TrustTest::PidOf(const std::string& process) const {
  return std::stoi(Must(ReadFile(folder().PidFileOf(process))));
}

std::string TrustTest::FlagOf(const std::string& process, const std::string& flag) const {
  const std::vector<std::string> words =
      absl::StrSplit(Must(ReadFile(absl::StrCat("/proc/", PidOf(process), "/cmdline"))), '\0');
  return words.at(std::ranges::find(words, flag) - words.begin() + 1);
}

process::Finished TrustTest::Run(std::vector<std::string> arguments,
                                 process::Environment changes) const {
  arguments[0] = ProgramPath(arguments[0]);
  changes.insert({{"STEADYHAND_PLANNER", endpoints().planner},
                  {"STEADYHAND_RECORDER", endpoints().recorder},
                  {"STEADYHAND_API_KEY", endpoints().api_key}});
  return Must(process::Run({.arguments = arguments, .environment = changes}, absl::Minutes(4)));
}

std::string TrustTest::Cli(std::vector<std::string> arguments, int exit_code,
                           process::Environment changes) const {
  arguments.insert(arguments.begin(), "steadyhand");
  const process::Finished finished = Run(arguments, std::move(changes));
  EXPECT_EQ(finished.status, exit_code) << ::testing::PrintToString(arguments) << finished.output;
  return finished.output;
}

std::string TrustTest::MakeKey(const std::string& tenant, const std::string& owner,
                               const std::string& roles) const {
  const process::Finished finished = Must(process::Run(
      {.arguments = {ProgramPath("steadyhand"), "keys", "create", "--dir", folder().path(),
                     "--tenant", tenant, "--owner", owner, "--roles", roles},
       .descriptors = {{STDERR_FILENO, STDERR_FILENO}}},
      absl::Minutes(1)));
  EXPECT_THAT(finished.output, ::testing::MatchesRegex("shk_[0-9a-f]{64}\n"));
  return std::string(absl::StripSuffix(finished.output, "\n"));
}

}  // namespace steadyhand::testing
