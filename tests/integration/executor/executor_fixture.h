#pragma once

#include <fstream>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "tests/integration/executor/executor_process.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline constexpr v1::Outcome kDone = v1::OUTCOME_DONE;
inline constexpr v1::Outcome kSkipped = v1::OUTCOME_SKIPPED;
inline constexpr char kClick[] = "click { target { point { x: 300 y: 200 } } }";

inline std::string Shell(const std::string& command) {
  return absl::StrCat("shell { command: ", Quote(command), " }");
}

inline std::string Type(const std::string& text) {
  return absl::StrCat("type_text { text: ", Quote(text), " }");
}

inline std::vector<v1::Outcome> Outcomes(const wire::BatchReport& report) {
  std::vector<v1::Outcome> outcomes;
  for (const v1::ActionResult& result : report.results()) outcomes.push_back(result.outcome());
  return outcomes;
}

// An executor, with a session on it whose desktop shows input-logger.
class ExecutorFixture : public ::testing::Test {
 protected:
  void Start(std::vector<std::string> flags = {}, const std::string& listen = "127.0.0.1:0") {
    flags.insert(flags.end(), {"--dir", dir_.path(), "--share", shared_.path(), "--share",
                               ProgramPath("input-logger").parent_path()});
    executor_.emplace(flags, listen);
  }

  void BeginSession(const std::string& name = "sessions/first") {
    if (!executor_->Becomes(v1::EXECUTOR_STATE_IDLE)) throw std::runtime_error("it is not idle");
    batches_.emplace(Must(executor_->Acquire(name)));
    log_ = shared_.path() / absl::StrCat("input-", ++sessions_, ".log");
    Do({absl::StrCat("launch { command: [", Quote(ProgramPath("input-logger").string()),
                     ", '--log', ", Quote(log_.string()), "] }")});
    AwaitLogged("ready");
  }

  wire::BatchReport Perform(const std::vector<std::string>& actions) {
    return Must(executor_->Perform(batches_->Next(actions)));
  }

  // Returns the output of the last action. All must be done.
  std::string Do(const std::vector<std::string>& actions) { return DoAll(batches_->Next(actions)); }

  std::string DoAll(const wire::PerformRequest& request) {
    const wire::BatchReport report = Must(executor_->Perform(request));
    for (const v1::ActionResult& result : report.results()) {
      if (result.outcome() != kDone) throw std::runtime_error(result.DebugString());
    }
    return report.results().rbegin()->output();
  }

  // For an application that must have painted afterwards, however busy the machine is.
  void DoPatiently(const std::vector<std::string>& actions) {
    wire::PerformRequest request = batches_->Next(actions);
    request.mutable_settle()->mutable_first_change()->set_seconds(2);
    request.mutable_settle()->mutable_quiet()->set_seconds(1);
    DoAll(request);
  }

  std::future<absl::StatusOr<wire::BatchReport>> PerformAside(const wire::PerformRequest& request,
                                                              const std::stop_token& hang_up = {}) {
    return std::async(std::launch::async,
                      [=, this] { return executor_->Perform(request, hang_up); });
  }

  // The application's lines that begin with `prefix`.
  std::vector<std::string> Logged(const std::string& prefix) const {
    std::vector<std::string> lines;
    std::ifstream log(log_);
    for (std::string line; std::getline(log, line);) {
      if (absl::StartsWith(line, prefix)) lines.push_back(line);
    }
    return lines;
  }

  void AwaitLogged(const std::string& prefix) const {
    if (!Eventually([&] { return !Logged(prefix).empty(); })) {
      throw std::runtime_error("the application never logged " + prefix);
    }
  }

  // Presses F9 and waits for it, after which the log holds all earlier input.
  void Flush(int64_t epoch = 1) {
    wire::PerformRequest request = batches_->Next({"press_keys { keys: 'F9' }"});
    request.mutable_lease()->set_epoch(epoch);
    Must(executor_->Perform(request));
    AwaitLogged("key-up F9");
  }

  TempDir dir_;
  TempDir shared_;
  std::filesystem::path log_;
  int sessions_ = 0;
  std::optional<ExecutorProcess> executor_;
  std::optional<Batches> batches_;
};

}  // namespace steadyhand::testing
