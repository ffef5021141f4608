// A declared secret reaches the application and nothing else; an undeclared one is masked.

#include <csignal>
#include <future>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/rpc/client.h"
#include "services/lib/secrets/totp.h"
#include "steadyhand/v1/recorder.grpc.pb.h"
#include "tests/integration/stack/deployment.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::Not;

// 20 bytes, so that neither cut of a long output falls between two of them.
constexpr const char* kPassword = "Qz7Wv\"9Kx ü4RtLm2Pj";
constexpr const char* kMountedUser = "Hn3Yb8Dc-ada";
constexpr const char* kSeed = "JBSWY3DPEHPK3PXPJBSWY3DP";

constexpr const char* kSecretsScript = R"(
conversations:
  - match: was interrupted
    turns: [{text: It is done.}]
  - match: Log in
    match_system: "{{secret:password}}"
    turns:
      - calls: [{name: bash, input: {command: "echo {{secret:password}}"}}]
      - expect: can only be typed
        calls: [{name: type, input: {text: "https://example.com/?p={{secret:password}}"}}]
      - expect: never goes into a URL
        calls: [{name: type, input: {text: "{{secret:pin}}"}}]
      - expect: is not a secret of this session
        calls: [{name: type, input: {text: "{{secret:user}}\t{{secret:elsewhere}}"}}]
      - expect: [Only the text before, may not be typed into the window, Sign in]
        calls: [{name: ask_question, input: {question: "Which password?"}}]
      - expect: ["Still {{secret:password}}", "Remember {{secret:password}}"]
        calls:
          - {name: type, input: {text: "{{secret:password}}\n"}}
          - name: bash
            input: {command: 'until [ -s login ]; do sleep 0.05; done; cat login'}
          - name: bash
            input:
              command: 'p=$(cut -d"|" -f2 login); for i in {1..3000}; do printf %s "$p"; done | tee long'
          - {name: str_replace_based_edit_tool, input: {command: view, path: long}}
          - {name: str_replace_based_edit_tool, input: {command: view, path: "long#byte=59005"}}
      - expect: ["{{secret:user}}|{{secret:password}}|", "}}[...]\n[... ", "...]\n[...]{{", "\t[...]{{"]
        delay: 2s
        thinking: The screen shows Qz7Wv"9Kx ü4RtLm2Pj.
        text: I read Qz7Wv"9Kx ü4RtLm2Pj there.
        calls: [{name: bash, input: {command: 'echo Qz7Wv"9Kx ü4RtLm2Pj" > login'}}]
  - match: Enter the code
    turns:
      - calls: [{name: type, input: {text: "{{secret:code}}"}}]
      - text: Done.
  - match: Ask first
    turns: [{calls: [{name: ask_question, input: {question: "May I?"}}]}]
  - match: Read the settings
    turns:
      - calls: [{name: bash, input: {command: "echo password=unlisted`expr 1 + 1`"}}]
      - {delay: 2s, text: It says password=unlisted2 and more})";

std::string RunToText(std::vector<std::string> arguments) {
  const process::Finished run =
      Must(process::Run({.arguments = std::move(arguments)}, absl::Minutes(1)));
  EXPECT_EQ(run.status, 0) << run.output;
  return run.output;
}

class SecretsTest : public ::testing::Test {
 protected:
  SecretsTest()
      : product_({.script = kSecretsScript,
                  .config = absl::StrCat("secrets: {folder: ", mounted_.path().string(), "}")}) {
    std::filesystem::create_directory(mounted_.path() / "default");
    Must(WriteFile(mounted_.path() / "default" / "user", absl::StrCat(kMountedUser, "\n")));
  }

  std::string SealedRows() {
    return RunToText({"psql", "--no-psqlrc", "-Atc", "SELECT count(*) FROM sealed_secrets",
                      product_.stack().database_url()});
  }

  void RestartPlanner() {
    const auto pid = [&] {
      return ReadFile(product_.dir() / "run" / "planner-0.pid").value_or("");
    };
    const std::string before = pid();
    product_.ExpectDeaths();
    kill(std::stoi(before), SIGTERM);
    ASSERT_TRUE(Eventually([&] {
      return pid() != before && !pid().empty() &&
             product_.Call<v1::ListPoolsResponse>(v1::ListPoolsRequest()).ok();
    }));
  }

  // Everything that was stored, logged or sent to the model, by its place.
  std::map<std::string, std::string> Everything(const std::string& session) {
    std::map<std::string, std::string> texts = {
        {"dump", RunToText({"pg_dump", product_.stack().database_url()})},
        {"session", product_.Get(session).SerializeAsString()}};
    for (const v1::Event& event : product_.History(session)) {
      texts["events"] += event.SerializeAsString();
      if (event.has_model_replied()) texts["raw"] += product_.Blob(event.model_replied().raw());
    }
    for (const ModelRequest& request : product_.model().Requests()) texts["model"] += request.body;
    // The write-ahead log also has the rows that were deleted since, such as the inbox's.
    for (const auto& file : std::filesystem::recursive_directory_iterator(product_.dir())) {
      const std::string folder = file.path().parent_path().filename();
      if (!file.is_regular_file() || (folder != "logs" && folder != "pg_wal")) continue;
      texts[folder] += Must(ReadFile(file.path()));
    }
    return texts;
  }

  TempDir mounted_;
  Deployment product_;
};

TEST_F(SecretsTest, AfterALoginTheValueIsInTheApplicationAndNowhereElse) {
  v1::SessionSpec spec = Deployment::Spec(absl::StrCat("Log in with ", kPassword), R"(
tools: {enabled: [computer, shell, editor]}
waits: {allow_questions: true}
desktop:
  applications:
    - command: [sh, -c, 'yad --form --title "Sign in" --field User --field Password:H > login']
secrets:
  - {name: password, window_title: '^Sign in$', window_class: '^Yad$'}
  - {name: user}
  - {name: elsewhere, value: Tf6Gs1Ue, window_title: Bank})");
  spec.mutable_secrets(0)->set_value(kPassword);
  spec.set_instructions(absl::StrCat("You are ", kMountedUser));
  v1::CommandCheck& received = *spec.mutable_goals(0)->add_checks()->mutable_command();
  received.set_run("sha256sum login");
  received.mutable_output()->set_contains(
      Sha256Hex(absl::StrCat(kMountedUser, "|", kPassword, "|\n")));
  const std::string name = Must(product_.TryCreate(spec, "login")).name();
  EXPECT_EQ(Must(product_.TryCreate(spec, "login")).name(), name);

  const v1::OpenWait wait = product_.NextWait(name);
  EXPECT_EQ(SealedRows(), "1\n");
  RestartPlanner();
  std::string live;
  auto watching = std::async(std::launch::async, [&] {
    return product_.Watch(name, 0, 0, [&](const auto& item) { live += item.live_text().text(); });
  });
  auto message = Parse<v1::SendMessageRequest>("name: " + name);
  message.set_text(absl::StrCat("Remember ", kPassword));
  Must(product_.Call<v1::Session>(message));
  Must(product_.Respond(name, wait, absl::StrCat("text: Still ", kPassword)));

  const v1::Session session = product_.Wait(name);
  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(session.result().verification(), v1::VERIFICATION_CHECKED);
  EXPECT_EQ(session.spec().goals(0).task(), "Log in with {{secret:password}}");
  EXPECT_EQ(SealedRows(), "0\n");
  EXPECT_EQ(product_.History(name, v1::Event::kConversationStarted).size(), 2);
  Must(watching.get());
  EXPECT_THAT(live, HasSubstr("I read {{secret:password}} there."));

  std::map<std::string, std::string> texts = Everything(name);
  texts["live text"] = live;
  // The searches can find what is there.
  EXPECT_TRUE(absl::StrContains(texts["dump"], absl::BytesToHexString("Log in with")));
  EXPECT_TRUE(absl::StrContains(texts["pg_wal"], "Remember "));
  EXPECT_TRUE(absl::StrContains(texts["logs"], name));
  for (const auto& [place, text] : texts) {
    for (const char* part : {"Qz7Wv", "Lm2Pj", "Hn3Yb8Dc", "Tf6Gs1Ue"}) {
      EXPECT_FALSE(absl::StrContains(text, part)) << part << " is in " << place;
      EXPECT_FALSE(absl::StrContains(text, absl::BytesToHexString(part))) << part << ", " << place;
    }
  }
}

TEST_F(SecretsTest, TypesACodeFromTheCommandLineAndFailsWithoutItsKey) {
  const std::string seed = mounted_.path() / "seed";
  const std::string file = mounted_.path() / "spec.json";
  Must(WriteFile(seed, absl::StrCat("otpauth://totp/a?period=600&secret=", kSeed, "\n")));
  const v1::SessionSpec logged = product_.WithLogger({});
  Must(WriteFile(
      file,
      absl::StrCat("{verification: {disabled: true}, secrets: [{name: code, totp: true}],"
                   " desktop: {applications: [{command: [",
                   absl::StrJoin(logged.desktop().applications(0).command(), ", "), "]}]}}")));
  const absl::Time start = absl::Now();
  RunToText({ProgramPath("steadyhand"), "run", "Enter the code", "--dir", product_.dir(), "-f",
             file, "--secret", "code=@" + seed, "--secret", "user"});
  secrets::Totp totp = Must(secrets::Totp::Parse(kSeed));
  totp.period_seconds = 600;
  EXPECT_THAT(product_.Typed(), AnyOf(totp.CodeAt(start), totp.CodeAt(absl::Now())));

  EXPECT_THAT(product_.TryCreate(Deployment::Spec("Ask first", "secrets: [{name: absent}]")),
              IsError(absl::StatusCode::kFailedPrecondition, "no readable mounted secret"));

  const std::string name = product_.Create(Deployment::Spec(
      "Ask first", "{waits: {allow_questions: true}, secrets: [{name: a, value: abcd1234}]}"));
  product_.NextWait(name);
  const std::filesystem::path key = product_.stack().folder().sealing_key_file();
  EXPECT_EQ(std::filesystem::status(key).permissions(), std::filesystem::perms{0600});
  Must(WriteFile(key, RandomHex(32)));
  RestartPlanner();
  EXPECT_THAT(product_.Wait(name), FailedFor(v1::FAILURE_REASON_SECRET_UNAVAILABLE, "sealing key"));
  EXPECT_EQ(SealedRows(), "0\n");
}

TEST_F(SecretsTest, OnlyAnAuditorSeesAnUndeclaredCredential) {
  const local::Endpoints& endpoints = product_.stack().endpoints();
  product_.ActAs("clerk", "[read, run]");
  const v1::Session created = Must(product_.TryCreate(Deployment::Spec(
      "Read the settings at https://h/?token=unlisted1", "tools: {enabled: [shell]}")));
  std::string live;
  std::string seen = created.DebugString();
  Must(product_.Watch(created.name(), 0, 0, [&](const v1::WatchSessionResponse& item) {
    live += item.live_text().text();
    seen += item.event().DebugString();
  }));
  EXPECT_THAT(live, ::testing::EndsWith("It says password=[masked] and more"));

  const auto read_all = [&] {
    std::string text =
        product_.Wait(created.name()).DebugString() + product_.Get(created.name()).DebugString();
    for (const v1::Event& event : product_.History(created.name())) {
      text += event.DebugString();
      if (event.has_model_replied()) text += product_.Blob(event.model_replied().content());
    }
    v1::Recorder::Stub recorder(rpc::Dial(endpoints.recorder, {.api_key = product_.api_key()}));
    text += Must(rpc::Call(recorder, &v1::Recorder::Stub::ListSessions, v1::ListSessionsRequest()))
                .DebugString();
    Must(rpc::Stream(recorder, &v1::Recorder::Stub::FollowEvents,
                     Parse<v1::FollowEventsRequest>("session: " + created.name()),
                     [&](const v1::Event& event) { text += event.DebugString(); }));
    return text;
  };
  EXPECT_THAT(seen + read_all(), AllOf(HasSubstr("token=[masked]"), Not(HasSubstr("unlisted"))));
  const v1::BlobRef raw =
      product_.History(created.name(), v1::Event::kModelReplied).back().model_replied().raw();
  EXPECT_THAT([&] { product_.Blob(raw); },
              ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("role audit")));

  product_.ActAs("auditor", "[read, audit]");
  EXPECT_THAT(read_all(), AllOf(HasSubstr("token=unlisted1"), HasSubstr("password=unlisted2"),
                                Not(HasSubstr("[masked]"))));
}

}  // namespace
}  // namespace steadyhand::testing
