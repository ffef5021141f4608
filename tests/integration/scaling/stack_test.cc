// Scaling, metrics and logs, as an operator sees them on the whole local stack.

#include "services/local/stack/stack.h"

#include <csignal>
#include <set>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "tests/integration/scaling/mock_kubernetes.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support_model/stand_in.h"

namespace steadyhand::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr double kAbsent = -1;

constexpr char kOneRetryAndOneLook[] = R"(
conversations:
  - turns:
      - {calls: [screenshot], faults: [{status: 529}]}
      - {text: Done.}
)";

constexpr char kBurstPool[] = R"(
timers: {model_backoff: 1ms}
pools:
  - {name: burst, scaling: {deployment: desktops, max: 2, scale_down_delay: 1s}}
)";

std::string FreeAddress() { return absl::StrCat("127.0.0.1:", Must(process::FreePort())); }

std::string Scrape(const std::string& address) {
  std::string page;
  const auto keep = [&](absl::string_view piece) {
    absl::StrAppend(&page, piece);
    return absl::OkStatus();
  };
  http::ResponseHead head;
  Must(http::Client().Send(
      {.method = "GET", .url = "http://" + address + "/metrics", .use_proxy = false}, head, keep,
      {}));
  return page;
}

// `series` lacks the product's prefix, and has its labels in alphabetical order.
double Metric(const std::string& address, const std::string& series) {
  const std::string page = Scrape(address);
  const std::string start = absl::StrCat("\nsteadyhand_", series, " ");
  const size_t at = page.find(start);
  return at == std::string::npos ? kAbsent : std::stod(page.substr(at + start.size()));
}

class OperatedStackTest : public ::testing::Test {
 protected:
  OperatedStackTest() {
    Must(WriteFile(files_.path() / "config", kBurstPool));
    Must(WriteFile(files_.path() / "burst", "desktop: {pool: burst}"));
    stack_ = Must(local::Stack::Start(
        {.dir = folder_.path(),
         .screen = "640x480",
         .config = files_.path() / "config",
         .executor_flags = {"--metrics-listen", executor_},
         .planner_flags = {"--metrics-listen", planner_, "--scaler-lease", "scaler",
                           "--service-account-dir", cluster_.AccessFor("").service_account},
         .recorder_flags = {"--metrics-listen", recorder_},
         .environment = {{"ANTHROPIC_BASE_URL", model_.url()},
                         {"ANTHROPIC_API_KEY", model_.api_key()},
                         {"GRPC_VERBOSITY", "debug"},
                         {"KUBERNETES_SERVICE_HOST", "127.0.0.1"},
                         {"KUBERNETES_SERVICE_PORT", absl::StrCat(cluster_.port())},
                         {"POD_NAME", "planner-0"},
                         {"POD_NAMESPACE", "work"}},
         .fsync = false,
         .programs = ProgramPath("steadyhand").parent_path()}));
  }

  process::Command Cli(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), ProgramPath("steadyhand"));
    arguments.insert(arguments.end(), {"--dir", folder_.path()});
    return {.arguments = std::move(arguments)};
  }

  std::string Output(std::vector<std::string> arguments) const {
    return Must(process::Run(Cli(std::move(arguments)), absl::Minutes(2))).output;
  }

  void AwaitMetric(const std::string& series, double value) const {
    EXPECT_TRUE(Eventually([&] { return Metric(planner_, series) == value; }))
        << series << " never became " << value << ":\n"
        << Scrape(planner_);
  }

  void CheckCountsOf(const Json& session) const {
    AwaitMetric(R"(sessions_ended_total{reason="none",state="succeeded"})", 1);
    AwaitMetric(R"(sessions_ended_total{reason="desktop_lost",state="failed"})", 0);
    AwaitMetric(R"(model_failures_total{fault="transient"})", 1);
    AwaitMetric(R"(step_phase_seconds_count{phase="queue"})", 1);
    AwaitMetric(R"(step_phase_seconds_count{phase="model"})", session["steps"].get<int>());
    EXPECT_GT(Metric(planner_, R"(step_phase_seconds_sum{phase="actions"})"), 0);
    EXPECT_GT(Metric(planner_, R"(step_phase_seconds_sum{phase="commit"})"), 0);
    AwaitMetric(R"(pool_executors{pool="default",state="idle"})", 1);

    std::map<std::string, int64_t> tokens;
    for (const ModelRequest& request : model_.Requests()) {
      if (request.status != 200) continue;
      tokens["input"] += request.input_tokens;
      tokens["output"] += request.output_tokens;
      tokens["cache_read"] += request.cache_read_tokens;
      tokens["cache_write"] += request.cache_write_tokens;
    }
    const std::string model = "model=" + session["spec"]["model"]["id"].dump();
    for (const auto& [kind, count] : tokens) {
      AwaitMetric(absl::StrCat("model_tokens_total{kind=\"", kind, "\",", model, "}"), count);
    }
    EXPECT_NEAR(Metric(planner_, "model_cost_dollars_total{" + model + "}") * 1e6,
                std::stod(session["usage"]["costMicros"].get<std::string>()), 0.5);
  }

  void CheckCallMetrics() const {
    Output({"get", "sessions/" + std::string(32, '0')});
    AwaitMetric(R"(rpc_errors_total{code="not_found",method="Planner/GetSession"})", 1);
    EXPECT_GE(Metric(recorder_, R"(rpc_duration_seconds_count{method="Journal/Append"})"), 3);
    EXPECT_EQ(Metric(executor_, R"(rpc_duration_seconds_count{method="Executor/Acquire"})"), 1);
    EXPECT_EQ(Metric(planner_, R"(rpc_duration_seconds_count{method="Planner/WatchSession"})"),
              kAbsent);
  }

  void CheckThatABurstGrowsAndShrinksThePool() {
    AwaitMetric("scaler_elected", 1);
    EXPECT_EQ(cluster_.replicas(), 0);
    std::vector<process::Child> runs;
    runs.reserve(3);
    for (int i = 0; i < 3; ++i) {
      runs.push_back(
          Must(process::Child::Start(Cli({"run", "Wait", "-f", files_.path() / "burst"}))));
    }
    AwaitMetric(R"(queued_sessions{pool="burst"})", 3);
    AwaitMetric(R"(pool_demand{pool="burst"})", 2);
    EXPECT_TRUE(Eventually([&] { return cluster_.replicas() == 2; }));
    Output({"pause", "--pool", "burst"});
    EXPECT_TRUE(Eventually([&] { return cluster_.replicas() == 0; }));
    AwaitMetric(R"(queued_sessions{pool="burst"})", 3);
    AwaitMetric("scaler_errors_total", 0);
  }

  void CheckOutages() {
    const pid_t recorder = std::stoi(Must(ReadFile(stack_->folder().PidFileOf("recorder"))));
    const std::filesystem::path token = cluster_.AccessFor("").service_account / "token";
    Must(WriteFile(token, "expired"));
    kill(recorder, SIGSTOP);
    AwaitMetric(R"(pool_demand{pool="burst"})", kAbsent);
    AwaitMetric(R"(queued_sessions{pool="burst"})", kAbsent);
    EXPECT_TRUE(Eventually([&] { return Metric(planner_, "scaler_errors_total") > 0; }));
    kill(recorder, SIGCONT);
    cluster_.SetToken("renewed");
    AwaitMetric(R"(pool_demand{pool="burst"})", 0);
  }

  // Returns the messages of the lines that name `session`, and of those that name none.
  std::pair<std::set<std::string>, std::set<std::string>> CheckLogs(const std::string& session) {
    std::set<std::string> about_session;
    std::set<std::string> general;
    for (const char* service : {"planner-0", "recorder", "executor-0"}) {
      const std::string log = Must(ReadFile(local::Folder(folder_.path()).LogOf(service)));
      for (const absl::string_view line : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
        const Json entry = Must(ParseObject(line));
        EXPECT_THAT(TextMember(entry, "time"), ::testing::MatchesRegex("2.*T.*Z"));
        EXPECT_THAT(TextMember(entry, "level"), ::testing::AnyOf("info", "warning", "error"));
        const std::string named = TextMember(entry, "session");
        if (named == session) about_session.insert(TextMember(entry, "message"));
        if (named.empty()) general.insert(TextMember(entry, "message"));
        EXPECT_EQ(absl::StrContains(line, session), named == session) << line;
      }
    }
    return {about_session, general};
  }

  const TempDir folder_;
  const TempDir files_;
  const StandIn model_{kOneRetryAndOneLook};
  MockKubernetes cluster_;
  const std::string planner_ = FreeAddress();
  const std::string recorder_ = FreeAddress();
  const std::string executor_ = FreeAddress();
  std::unique_ptr<local::Stack> stack_;
};

TEST_F(OperatedStackTest, ScalesCountsAndLogs) {
  const Json session = Must(ParseObject(Output({"run", "Look", "--json"})));
  CheckCountsOf(session);
  CheckCallMetrics();
  CheckThatABurstGrowsAndShrinksThePool();
  CheckOutages();

  EXPECT_EQ(cluster_.holder(), "planner-0");
  stack_.reset();
  EXPECT_EQ(cluster_.holder(), "");

  const auto [about_session, general] = CheckLogs(session["name"]);
  EXPECT_THAT(about_session,
              ::testing::IsSupersetOf({"claimed a session", "lease began", "a model call failed",
                                       "a session ended", "lease ended"}));
  EXPECT_THAT(general, ::testing::IsSupersetOf({"gRPC reports", "scaled a pool", "cannot scale"}));
}

TEST(OperatingFlagsTest, APlannerSaysWhatItLacks) {
  const TempDir empty;
  const auto refusal = [&](const std::string& flag, const process::Environment& environment,
                           int status = 2) {
    const process::Finished run = Must(
        process::Run({.arguments = {ProgramPath("steadyhand-planner"), "--listen", FreeAddress(),
                                    "--journal", FreeAddress(), "--pool", "a=" + FreeAddress(),
                                    "--service-account-dir", empty.path(), flag},
                      .environment = environment},
                     absl::Seconds(30)));
    EXPECT_EQ(run.status, status) << flag;
    return run.output;
  };
  const process::Environment pod = {
      {"POD_NAME", "a"},
      {"POD_NAMESPACE", "work"},
      {"KUBERNETES_SERVICE_HOST", "127.0.0.1"},
      {"KUBERNETES_SERVICE_PORT", absl::StrCat(Must(process::FreePort()))}};
  EXPECT_THAT(refusal("--scaler-lease=scaler", {}), HasSubstr("POD_NAME"));
  EXPECT_THAT(refusal("--scaler-lease=a/b", pod), HasSubstr("is not a Kubernetes name"));
  EXPECT_THAT(refusal("--scaler-lease=scaler", pod), HasSubstr("service account's token"));
  EXPECT_THAT(refusal("--metrics-listen=nonsense", {}), HasSubstr("is not HOST:PORT"));
  const MockKubernetes occupant;
  EXPECT_THAT(refusal("--metrics-listen=" + occupant.AccessFor("").server, {}, 1),
              AllOf(HasSubstr("cannot serve metrics"), HasSubstr("in use")));
}

}  // namespace
}  // namespace steadyhand::testing
