#include <sys/socket.h>

#include "services/lib/base/wait.h"
#include "services/lib/host_channel/channel.h"
#include "services/lib/process/child.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/host.pb.h"
#include "tests/integration/desktop_host/host_fixture.h"

namespace steadyhand::testing {
namespace {

constexpr absl::StatusCode kUnavailable = absl::StatusCode::kUnavailable;

TEST_F(HostTest, TheDesktopInheritsNoKey) {
  setenv("ANTHROPIC_API_KEY", "sample-key-71", 1);
  setenv("https_proxy", "http://proxy.invalid", 1);
  Start();
  unsetenv("ANTHROPIC_API_KEY");
  unsetenv("https_proxy");
  const std::string seen = Bash("env; cat /proc/$PPID/environ").output();
  EXPECT_THAT(seen, Not(HasSubstr("sample-key-71")));
  EXPECT_THAT(seen, HasSubstr("https_proxy=http://proxy.invalid\n"));
  EXPECT_THAT(seen, HasSubstr("DISPLAY=" + display_.name + "\n"));
  EXPECT_EQ(Output("ls /proc/self/fd"), "0\n1\n2\n3\n");
}

TEST_F(HostTest, AnAttachedDisplayKeepsItsFilesAndRunsTheResetCommand) {
  options_.reset_command = "echo $DISPLAY >>resets; if [ -e broken ]; then echo why; exit 9; fi";
  StartWithoutDisplay();
  EXPECT_EQ(display_.name, options_.display);
  EXPECT_EQ(display_.cookie, "");
  Output("touch $TMPDIR/kept");
  Must(host_->Reset({}));
  EXPECT_EQ(Output("cat resets; ls $TMPDIR; touch broken"), ":59999\n:59999\nkept\n");
  EXPECT_THAT(host_->Reset({}), IsError(kUnavailable, "status 9. Its output: \"why"));
  EXPECT_EQ(Bash("true").outcome(), v1::OUTCOME_REFUSED);
}

TEST_F(HostTest, ResetNamesWhatKeepsTheHostFromWorking) {
  const auto reset_with = [&](const auto& change) {
    executor::HostOptions options = options_;
    change(options);
    return Must(HostClient::Spawn(options))->Reset({});
  };
  EXPECT_THAT(reset_with([](auto& options) { options.screen_width = 0; }),
              IsError(kUnavailable, "--screen"));
  EXPECT_THAT(reset_with([&](auto& options) { options.home_template = shared() / "none"; }),
              IsError(kUnavailable, "--home-template"));
  EXPECT_THAT(reset_with([&](auto& options) { options.wipe = {temp_.path()}; }),
              IsError(kUnavailable, "would delete " + shared().string()));
  options_.environment.push_back("PATH=" + shared().string());
  EXPECT_THAT(reset_with([](auto&) {}), IsError(kUnavailable, "\"Xvfb\": it is not on the PATH"));
  Must(WriteFile(shared() / "Xvfb", "#!/bin/sh\necho no fonts >&2; exit 1\n", 0755));
  EXPECT_THAT(reset_with([](auto&) {}), IsError(kUnavailable, "status 1: no fonts"));
}

TEST_F(HostTest, AHostThatConnectsOutlastsSigtermAndEndsWithItsExecutor) {
  const std::filesystem::path socket = temp_.path() / "socket";
  const auto start_host = [&] {
    return Must(process::Child::Start({{options_.program, "--connect", socket, "--env", mark_}}));
  };
  process::Child first = start_host();
  host_ = Must(HostClient::Listen(socket));
  Must(host_->Reset({}));
  EXPECT_FALSE(std::filesystem::exists(socket));
  for (const pid_t pid : Processes("--connect")) kill(pid, SIGTERM);
  EXPECT_EQ(Output("echo still"), "still\n");
  EXPECT_EQ(Output("echo here"), "here\n");

  EXPECT_EQ(first.Stop(SIGINT, absl::Seconds(30)), 0);
  EXPECT_FALSE(host_->Alive());
  process::Child second = start_host();
  Must(host_->Reset({}));
  host_.reset();
  EXPECT_EQ(second.Wait(absl::Seconds(30)), 0);
  EXPECT_THAT(Processes(), IsEmpty());
}

TEST_F(HostTest, AsAContainersFirstProcessItReapsAndWipes) {
  std::vector<std::string> command = {"unshare", "--pid", "--ipc", "--mount-proc", "--kill-child"};
  process::Command probe = {command};
  probe.arguments.emplace_back("true");
  if (Must(process::Run(probe, absl::Seconds(30))).status != 0) {
    GTEST_SKIP() << "namespaces are not permitted";
  }
  UseOrdinaryUser();
  const std::filesystem::path socket = temp_.path() / "socket";
  command.insert(command.end(), {options_.program, "--connect", socket, "--env", mark_, "--wipe",
                                 shared(), "--dir", shared()});
  process::Child container = Must(process::Child::Start({command}));
  host_ = Must(HostClient::Listen(socket));
  Must(host_->Reset({}));
  EXPECT_EQ(Output("touch ../left; ipcmk -M 99 -S 1 -Q >/dev/null; (true &); echo $PPID"), "1\n");
  EXPECT_THAT(Bash("ls /proc/1/fd").output(), HasSubstr("Permission denied"));
  EXPECT_TRUE(Eventually([&] { return Bash("grep -s zombie /proc/*/status").output().empty(); }));
  Must(host_->Reset({}));
  EXPECT_EQ(Output("ls ..; tail -qn +2 /proc/sysvipc/*"), "desktop-home\n");
  host_.reset();
  EXPECT_EQ(container.Wait(absl::Seconds(30)), 0);
}

// A host that says whatever the test has it say.
class FaultyHostTest : public HostTest {
 protected:
  void Connect() {
    host_ = Must(HostClient::Listen(temp_.path() / "socket"));
    const sockaddr_un address = Must(host_channel::SocketAddress(temp_.path() / "socket"));
    channel_.emplace(UniqueFd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)));
    ASSERT_EQ(connect(channel_->fd(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
  }
  absl::Status ResetTo(const std::string& display) {
    Connect();
    wire::HostReply reply;
    reply.mutable_display()->set_name(display);
    Say(reply);
    return host_->Reset({}).status();
  }
  void Say(const wire::HostReply& reply) {
    Must(channel_->Send(reply, SteadyNow() + absl::Seconds(30)));
  }

  std::optional<host_channel::Channel> channel_;
};

TEST_F(FaultyHostTest, CannotSendTheExecutorToAnotherMachine) {
  EXPECT_THAT(ResetTo("elsewhere.invalid:0"), IsError(kUnavailable, "invalid display"));
  EXPECT_FALSE(host_->Alive());
}

TEST_F(FaultyHostTest, CannotForgeAFrameOrExceedTheOutputLimit) {
  Must(ResetTo(":59999"));
  wire::HostReply reply;
  reply.mutable_result()->set_outcome(v1::OUTCOME_DONE);
  reply.mutable_result()->mutable_frame()->mutable_image()->set_sha256("forged");
  Say(reply);
  EXPECT_FALSE(Bash("true").has_frame());
  reply.mutable_result()->set_output(std::string(40'000, 'x'));
  Say(reply);
  EXPECT_THAT(host_->Perform(ShellAction("true"), {}), IsError(kUnavailable, "invalid result"));
}

TEST_F(FaultyHostTest, IsDroppedForAnOversizedOrMalformedMessage) {
  for (const auto& [bytes, words] : {std::pair{std::string("\xFF\xFF\xFF\xFF"), "over the limit"},
                                     {std::string("\0\0\0\1\xFF", 5), "malformed"}}) {
    Must(ResetTo(":59999"));
    Must(WriteAll(channel_->fd(), bytes));
    EXPECT_THAT(host_->Perform(ShellAction("true"), {}), IsError(kUnavailable, words));
    EXPECT_FALSE(host_->Alive());
  }
}

}  // namespace
}  // namespace steadyhand::testing
