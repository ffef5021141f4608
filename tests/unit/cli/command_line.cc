#include "tests/unit/cli/command_line.h"

#include <fcntl.h>

#include <absl/strings/match.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kPatience = absl::Minutes(2);

process::Child Start(const fs::path& files, std::vector<std::string> arguments,
                     process::Environment environment) {
  fs::create_directory(files);
  const UniqueFd output(open((files / "output").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const UniqueFd errors(open((files / "errors").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  arguments.insert(arguments.begin(), ProgramPath("steadyhand"));
  environment["XDG_STATE_HOME"] = files.parent_path();
  environment.merge(process::CurrentEnvironment());
  return Must(process::Child::Start(
      {.arguments = std::move(arguments),
       .environment = std::move(environment),
       .directory = files.parent_path(),
       .descriptors = {{STDOUT_FILENO, output.get()}, {STDERR_FILENO, errors.get()}}}));
}

}  // namespace

CommandLine::CommandLine(const fs::path& home, std::vector<std::string> arguments,
                         process::Environment environment)
    : files_(home / RandomHex(8)),
      child_(Start(files_, std::move(arguments), std::move(environment))) {}

CommandLine::~CommandLine() { child_.Stop(SIGTERM, kPatience); }

std::string CommandLine::Output() const { return Must(ReadFile(files_ / "output")); }

std::string CommandLine::Errors() const { return Must(ReadFile(files_ / "errors")); }

void CommandLine::AwaitOutput(const std::string& words) {
  const auto printed = [&] { return absl::StrContains(Output(), words); };
  Eventually([&] { return child_.Wait(absl::ZeroDuration()) || printed(); }, kPatience);
  if (!printed()) throw std::runtime_error("no \"" + words + "\" in:\n" + Output() + Errors());
}

int CommandLine::Wait() {
  if (const std::optional<int> status = child_.Wait(kPatience)) return *status;
  throw std::runtime_error("it did not end:\n" + Output() + Errors());
}

}  // namespace steadyhand::testing
