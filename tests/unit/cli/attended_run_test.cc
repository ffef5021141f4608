// Runs that need something of their user: responses, messages and files.

#include <fcntl.h>

#include <array>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/files.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/temp_dir.h"
#include "tests/support_model/stand_in.h"
#include "tests/unit/cli/command_line.h"

namespace steadyhand::cli {
namespace {

using ::testing::AllOf;
using testing::CommandLine;
using ::testing::HasSubstr;
using testing::Must;
using ::testing::Not;

constexpr char kAttendedScript[] = R"(
conversations:
  - match: Shout
    turns:
      - calls: [{name: bash, input: {command: "mkdir sub; tr a-z A-Z <in >out; echo 2 >sub/out"}}]
      - {expect: {contains: Be quick}, text: Done.}
  - turns:
      - calls: [{name: bash, input: {command: "echo first"}}]
      - calls: [{name: bash, input: {command: "echo second"}}]
      - text: Done.
      - {expect: {contains: Tidy up}, text: Tidied.}
)";

constexpr char kAttendedSpec[] = R"(
tools: {enabled: shell}
policy: {approvals: {name: shell, actions: shell}}
)";

// `steadyhand` with a pseudo-terminal for its three standard streams.
class AtATerminal {
 public:
  AtATerminal(const std::filesystem::path& home, std::vector<std::string> arguments) {
    std::array<char, 64> name{};
    EXPECT_EQ(unlockpt(keyboard_.get()), 0);
    EXPECT_EQ(ptsname_r(keyboard_.get(), name.data(), name.size()), 0);
    const UniqueFd terminal(open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    arguments.insert(arguments.begin(), testing::ProgramPath("steadyhand"));
    child_ = Must(process::Child::Start(
        {.arguments = std::move(arguments),
         .directory = home,
         .descriptors = {{0, terminal.get()}, {1, terminal.get()}, {2, terminal.get()}}}));
  }

  void Type(const std::string& keys) { Must(WriteAll(keyboard_.get(), keys)); }

  // What it shows from here up to `words`.
  std::string ReadUntil(const std::string& words) {
    std::string shown;
    for (char byte = 0; !absl::EndsWith(shown, words); shown += byte) {
      if (!process::AwaitReadable(keyboard_.get(), absl::Minutes(1)) ||
          read(keyboard_.get(), &byte, 1) != 1) {
        throw std::runtime_error("no \"" + words + "\" in:\n" + shown);
      }
    }
    return shown;
  }

  std::optional<int> Wait() { return child_->Wait(absl::Minutes(1)); }

 private:
  const UniqueFd keyboard_{posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
  std::optional<process::Child> child_;
};

class AttendedRunTest : public ::testing::Test {
 protected:
  AttendedRunTest() {
    Must(WriteFile(home_.path() / "spec.yaml", kAttendedSpec));
    up_.AwaitOutput("ready");
  }

  std::string Finish(std::vector<std::string> arguments, int exit_code = 0) {
    CommandLine command(home_.path(), std::move(arguments));
    EXPECT_EQ(command.Wait(), exit_code) << command.Output() << command.Errors();
    return command.Output();
  }

  // The arguments of the first command that `text` suggests.
  static std::vector<std::string> Suggested(const std::string& text) {
    const size_t start = text.find("respond --dir");
    return absl::StrSplit(text.substr(start, text.find('#', start) - start), ' ',
                          absl::SkipEmpty());
  }

  const testing::TempDir home_;
  const testing::StandIn model_{kAttendedScript};
  CommandLine up_{home_.path(),
                  {"up", "--dir=stack", "--screen=640x480"},
                  {{"ANTHROPIC_BASE_URL", model_.url()}, {"ANTHROPIC_API_KEY", model_.api_key()}}};
};

TEST_F(AttendedRunTest, AScriptGetsTheCommandThatRespondsAndItsFiles) {
  Must(WriteFile(home_.path() / "quiet.txt", "hello\n"));
  CommandLine run(home_.path(),
                  {"run", "--dir=stack", "-f", "spec.yaml", "--json", "--input=in=@quiet.txt",
                   "--output=out", "--output=sub/out", "--save-outputs=saved", "Shout"});
  ASSERT_TRUE(testing::Eventually([&] { return absl::StrContains(run.Errors(), "--no"); }))
      << run.Errors();
  EXPECT_THAT(run.Errors(), HasSubstr("tr a-z A-Z"));
  const std::vector<std::string> approve = Suggested(run.Errors());
  const std::string& name = approve.at(3);
  EXPECT_EQ(Suggested(Finish({"get", "--dir=stack", name})), approve);
  Finish({"send", "--dir=stack", name, "Be quick"});
  Finish(approve);
  ASSERT_EQ(run.Wait(), 0) << run.Output() << run.Errors();
  Finish(approve, 2);
  EXPECT_EQ(Must(ReadFile(home_.path() / "saved/out")), "HELLO\n");
  EXPECT_EQ(Must(ReadFile(home_.path() / "saved/2-out")), "2\n");

  EXPECT_THAT(Finish({"history", "--dir=stack", name, "--save-outputs=again"}),
              AllOf(HasSubstr(": Be quick"), HasSubstr(" with yes"),
                    HasSubstr("Output:  out, 6 bytes"), HasSubstr("succeeded (model-verified)")));
  EXPECT_EQ(Must(ReadFile(home_.path() / "again/out")), "HELLO\n");
}

TEST_F(AttendedRunTest, APersonIsAskedAtTheTerminal) {
  Must(WriteFile(home_.path() / "spec.yaml",
                 kAttendedSpec + std::string("waits: {keep_open: true}")));
  AtATerminal run(home_.path(), {"run", "--dir=stack", "-f", "spec.yaml", "Echo"});
  run.Type("yes\n");
  const std::string start = run.ReadUntil("Approve? [yes/no] ");
  EXPECT_THAT(start, HasSubstr("echo first"));
  run.Type("\n");
  run.ReadUntil("Type yes or no");
  run.ReadUntil("Approve? [yes/no] ");
  run.Type("no\n");
  EXPECT_THAT(run.ReadUntil("Approve? [yes/no] "),
              AllOf(HasSubstr(" with no"), Not(HasSubstr("> first"))));
  run.Type("y\n");
  EXPECT_THAT(run.ReadUntil("The next task"), HasSubstr("> second"));
  run.Type("Tidy up\n");
  EXPECT_THAT(run.ReadUntil("The next task"), HasSubstr("Tidied."));

  // A second person is asked only about the wait that is open, and leaves it to a command.
  const size_t at = start.find("sessions/");
  const std::string name = start.substr(at, start.find('\r', at) - at);
  AtATerminal watch(home_.path(), {"watch", "--dir=stack", name});
  EXPECT_THAT(watch.ReadUntil("The next task"), Not(HasSubstr("Approve?")));
  watch.Type("\x04");
  watch.ReadUntil("--goal TASK");
  Finish(Suggested(watch.ReadUntil("# ends the session")));
  run.ReadUntil("State:   succeeded");
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_EQ(watch.Wait(), 0);
}

}  // namespace
}  // namespace steadyhand::cli
