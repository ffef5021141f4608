// Who can reach what, on a whole stack.

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "services/lib/rpc/credentials.h"
#include "services/local/stack/health.h"
#include "services/local/trust/authority.h"
#include "tests/integration/trust/fixture.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(TrustTest, EveryMethodRefusesWhomItShould) {
  const auto check = [&](const std::string& certificate_of) {
    return Run({"access-check", "--executor-tls-dir", folder().TlsDirOf(certificate_of),
                "--journal", FlagOf("recorder", "--journal-listen"), "--executor",
                FlagOf("executor-0", "--listen")});
  };
  const process::Finished real = check("executor");
  EXPECT_EQ(real.status, 0) << real.output;
  EXPECT_THAT(real.output, AllOf(HasSubstr("checked steadyhand.v1.Planner.CreateSession (run)"),
                                 HasSubstr("checked steadyhand.v1.Recorder.GetBlob (read)"),
                                 HasSubstr("checked steadyhand.v1.Keys.RevokeKey (admin)")));

  // The check does notice a certificate that gets in.
  const process::Finished open = check("planner");
  EXPECT_EQ(open.status, 1);
  EXPECT_THAT(open.output, AllOf(HasSubstr("FAILED: steadyhand.internal.v1.Journal.Append"),
                                 HasSubstr("FAILED: steadyhand.internal.v1.Executor.Perform")));
}

TEST_F(TrustTest, AShellOnTheDesktopFindsNoSecretAndCanCallNoService) {
  if (!local::Stack::SeparatesDesktops()) GTEST_SKIP() << "only root can separate the desktop";
  const auto grpcurl = process::Run(
      {.arguments = {"sh", "-c", "cp \"$(command -v grpcurl)\" ."}, .directory = shared_.path()},
      absl::Minutes(1));
  if (Must(grpcurl).status != 0) GTEST_SKIP() << "grpcurl is not on the PATH";
  constexpr char kProbe[] = R"sh(
    env
    cat "/proc/$$PPID/environ"
    for file in env trust/api-key trust/{planner,recorder,executor}/tls.key; do
      cat "stack/$$file"
    done
    grep -rs -e '' stack --exclude-dir=executor-0
    ./grpcurl -plaintext "$0" steadyhand.v1.Planner/ListPools
    for mode in -plaintext -insecure; do
      ./grpcurl -connect-timeout 0.5 "$$mode" "$1" list || echo "shut out with $$mode"
    done)sh";
  Must(WriteFile(shared_.path() / "probe.sh",
                 absl::Substitute(kProbe, endpoints().planner, FlagOf("executor-0", "--listen"))));

  Cli({"run", "--tools", "shell", "probe"});

  const std::string seen = Must(ReadFile(shared_.path() / "probe.out"));
  const std::string& url = stack_->database_url();
  const size_t password_end = url.find('@');
  const size_t password = url.rfind(':', password_end) + 1;
  for (const std::string& secret :
       {endpoints().api_key, model_.api_key(), std::string("PRIVATE KEY"),
        url.substr(password, password_end - password)}) {
    EXPECT_THAT(seen, Not(HasSubstr(secret)));
  }
  EXPECT_THAT(seen,
              AllOf(HasSubstr("DISPLAY="), HasSubstr("stack/run/recorder.pid:"),
                    HasSubstr("stack/env: Permission denied"),
                    HasSubstr("executor/tls.key: Permission denied"),
                    HasSubstr("shut out with -plaintext"), HasSubstr("shut out with -insecure")));
  // This also shows that reflection describes an error's details.
  EXPECT_THAT(seen, HasSubstr(R"("reason": "KEY_MISSING")"));
}

TEST_F(TrustTest, SessionsRunAfterEveryCertificateIsReplaced) {
  const local::Authority next = Must(local::Authority::Create());
  Must(next.Issue(rpc::kPlannerIdentity, folder().TlsDirOf("planner")));
  Must(next.Issue(rpc::kRecorderIdentity, folder().TlsDirOf("recorder")));
  Must(next.Issue(rpc::kExecutorIdentity, folder().TlsDirOf("executor")));
  // Their successors know only the new authority, so the planner must have moved to it.
  const pid_t planner = PidOf("planner-0");
  for (const char* process : {"recorder", "executor-0"}) {
    const pid_t old = PidOf(process);
    kill(old, SIGINT);
    ASSERT_TRUE(Eventually([&] { return kill(old, 0) != 0; }));
  }
  ASSERT_TRUE(Eventually([&] { return Run({"steadyhand", "brakes"}).status == 0; }));
  Cli({"run", "anything"});
  EXPECT_EQ(PidOf("planner-0"), planner);
  EXPECT_THAT(Must(ReadFile(folder().LogOf("executor-0"))), Not(HasSubstr("server name")));
}

TEST(RecorderFlagsTest, NoKeyComesFromAWeakFileOrFromARecorderThatChecksNone) {
  const TempDir files;
  Must(Must(local::Authority::Create()).Issue(rpc::kRecorderIdentity, files.path()));
  const std::string address = absl::StrCat("127.0.0.1:", Must(process::FreePort()));
  const process::Command open = {
      .arguments = {ProgramPath("steadyhand-recorder"), "--listen", address, "--journal-listen",
                    "127.0.0.1:0"},
      .environment = {{"STEADYHAND_DATABASE_URL", "host=" + files.path().string()}}};
  for (const auto& [text, words] : {std::pair{std::string(31, 'k') + "\n", "at least 32"},
                                    {std::string(32, 'k') + "\nmore", "one line"}}) {
    Must(WriteFile(files.path() / "key", text));
    process::Command command = open;
    command.arguments.insert(
        command.arguments.end(),
        {"--tls-dir", files.path(), "--bootstrap-key-file", files.path() / "key"});
    const process::Finished finished = Must(process::Run(command, absl::Minutes(1)));
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.output, HasSubstr(words));
  }

  const process::Child recorder = Must(process::Child::Start(open));
  const process::Command create = {
      .arguments = {ProgramPath("steadyhand"), "keys", "create", "--owner=x", "--roles=admin"},
      .environment = {{"STEADYHAND_RECORDER", address}}};
  EXPECT_THAT(Must(process::Run(create, absl::Minutes(1))).output,
              HasSubstr("runs without authentication"));
}

TEST_F(TrustTest, DoctorExplainsWhatKeepsACallerOut) {
  const std::string port = absl::StrCat(":", Must(process::FreePort()));
  const std::string health = absl::StrCat("127.0.0.1:", Must(process::FreePort()));
  const std::filesystem::path tls = shared_.path() / "public";
  Must(Must(local::Authority::Create()).Issue("localhost", tls));
  const auto doctor = [&](int exit_code, const std::string& host, const std::string& ca) {
    return Cli(
        {"doctor"}, exit_code,
        {{"STEADYHAND_PLANNER", ""}, {"STEADYHAND_RECORDER", host + port}, {"STEADYHAND_CA", ca}});
  };
  EXPECT_THAT(doctor(1, "127.0.0.1", ""), AllOf(HasSubstr("STEADYHAND_PLANNER is not set"),
                                                HasSubstr("Nothing listens there")));

  const process::Child recorder = Must(process::Child::Start(
      {.arguments = {ProgramPath("steadyhand-recorder"), "--listen", "127.0.0.1" + port,
                     "--journal-listen", "127.0.0.1:0", "--health-listen", health, "--tls-dir",
                     folder().TlsDirOf("recorder"), "--public-tls-dir", tls, "--bootstrap-key-file",
                     folder().api_key_file()},
       .environment = {{"STEADYHAND_DATABASE_URL", stack_->database_url()}}}));
  ASSERT_TRUE(Eventually([&] { return local::IsServing(health); }));
  EXPECT_THAT(doctor(1, "localhost", tls / "ca.crt"), HasSubstr(port + " answers"));
  EXPECT_THAT(doctor(1, "127.0.0.1", ""), HasSubstr("If it uses TLS, set STEADYHAND_CA"));
  EXPECT_THAT(doctor(1, "127.0.0.1", tls / "ca.crt"), HasSubstr("Use a host name"));
  EXPECT_THAT(doctor(1, "127.0.0.1", folder().TlsDirOf("planner") / "ca.crt"),
              HasSubstr("holds the authority"));
  EXPECT_THAT(doctor(1, "127.0.0.1", tls / "tls.key"), HasSubstr("holds no certificate"));

  // The planner may not have reached the executor yet.
  ASSERT_TRUE(Eventually(
      [&] { return Run({"steadyhand", "doctor", "--dir", folder().path()}).status == 0; }));
  Cli({"pause", "--reason", "month end"});
  EXPECT_THAT(
      Cli({"doctor", "--dir", folder().path()}),
      AllOf(HasSubstr("executors working: 1"), HasSubstr("month end"), HasSubstr("0 problems")));
  EXPECT_THAT(Cli({"doctor"}, 1, WithKey("wrong")), HasSubstr("the API key is unknown"));
  EXPECT_THAT(Cli({"doctor"}, 1, {{"STEADYHAND_PLANNER", endpoints().recorder}}),
              HasSubstr("swapped"));
  EXPECT_THAT(Cli({"doctor", "--dir", shared_.path()}, 1), HasSubstr("no stack is running"));

  process::Environment machine = {{"PATH", std::getenv("PATH")}, {"HOME", shared_.path()}};
  EXPECT_THAT(Cli({"doctor", "--local"}, 0, machine), HasSubstr("there is no model key"));
  machine["PATH"] = shared_.path();
  EXPECT_THAT(Cli({"doctor", "--local"}, 1, machine), HasSubstr("Install the package xvfb"));
}

}  // namespace
}  // namespace steadyhand::testing
