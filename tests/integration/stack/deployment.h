#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "services/local/stack/stack.h"
#include "steadyhand/v1/planner.pb.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"
#include "tests/support_model/stand_in.h"

namespace steadyhand::testing {

// The whole product on this machine, with a stand-in that plays `script`, seen as a caller sees it.
class Deployment {
 public:
  struct Options {
    std::string script = "conversations: [{turns: [{text: Done.}]}]";
    // More of the planners' configuration.
    std::string config;
    std::string screen = "640x480";
    int planners = 1;
    int executors = 1;
    bool has_model_key = true;
    // More of the planner's, as in "claim: 1s".
    std::string timers;
  };

  explicit Deployment(const Options& options);

  // Stops every process, and starts new ones on the same folder. `meanwhile` runs in between.
  void Restart(const std::function<void()>& meanwhile = [] {});
  // What the statements print, without headings.
  std::string Sql(const std::string& statements);
  // Replaces the database with a dump, and restarts.
  void Restore(const std::filesystem::path& dump);
  const std::filesystem::path& dir() const { return options_.dir; }
  // From now on a process that dies, and is started again, does not fail the test.
  void ExpectDeaths() { expects_deaths_ = true; }
  // With SIGKILL. The stack starts them again.
  void KillPlanners();
  local::Stack& stack() { return *stack_; }
  // The key from `ActAs`.
  const std::string& api_key() const { return api_key_; }
  StandIn& model() { return model_; }
  // The requests of the session whose task holds `words`.
  std::vector<ModelRequest> RequestsAbout(const std::string& words) const;

  // A spec whose first goal has that task, if any, with short waits for the screen and whatever
  // `yaml` adds. No model verifies it unless `yaml` has `verification`.
  static v1::SessionSpec Spec(const std::string& task, const std::string& yaml = "");
  // Has the session start an input-logger that covers the screen.
  v1::SessionSpec WithLogger(v1::SessionSpec spec, int key_delay_ms = 0);
  // What the loggers have received: their lines that start with `prefix`, or the text typed.
  std::vector<std::string> Inputs(const std::string& prefix = "") const;
  std::string Typed() const;

  // From now on, calls use a new key of that owner's. `roles` is a YAML list.
  void ActAs(const std::string& owner, const std::string& roles);

  // Makes the unary call that takes this request.
  template <typename Response, typename Request>
  absl::StatusOr<Response> Call(const Request& request, int planner = 0) {
    Response response;
    absl::Status status = CallPlanner(request, response, planner);
    if (!status.ok()) return status;
    return response;
  }
  absl::StatusOr<v1::Session> TryCreate(const v1::SessionSpec& spec,
                                        const std::string& request_id = "", int planner = 0);
  std::string Create(const v1::SessionSpec& spec) { return Must(TryCreate(spec)).name(); }
  v1::Session Get(const std::string& name);
  v1::Session Wait(const std::string& name);
  v1::Session Run(const v1::SessionSpec& spec) { return Wait(Create(spec)); }
  // The session's next wait with an id above `after`. Throws if the session ends instead.
  v1::OpenWait NextWait(const std::string& name, int64_t after = 0);
  // `response` is YAML.
  absl::StatusOr<v1::Session> Respond(const std::string& name, const v1::OpenWait& wait,
                                      const std::string& response,
                                      const std::string& request_id = "", int planner = 0);
  // `request` is YAML.
  absl::StatusOr<v1::ActResponse> Act(const std::string& name, const std::string& request,
                                      int planner = 0);
  void Cancel(const std::string& name, int planner = 0);
  absl::Status Watch(const std::string& name, int64_t after, int planner,
                     const std::function<void(const v1::WatchSessionResponse&)>& on_item);

  absl::Status WatchScreen(const std::string& name, int planner,
                           const std::function<void(const v1::LiveFrame&)>& on_frame);

  absl::StatusOr<v1::BlobRef> Upload(const std::string& bytes);

  // From the recorder. `filter` is one line of YAML.
  std::vector<std::string> List(const std::string& filter);
  std::vector<v1::Event> History(const std::string& name);
  std::vector<v1::Event> History(const std::string& name, v1::Event::KindCase kind);
  std::string Blob(const v1::BlobRef& ref);

 private:
  absl::Status CallPlanner(const google::protobuf::Message& request,
                           google::protobuf::Message& response, int planner);

  std::atomic<bool> expects_deaths_ = false;
  TempDir folder_;
  TempDir shared_;
  StandIn model_;
  local::Stack::Options options_;
  std::unique_ptr<local::Stack> stack_;
  // Empty: the stack's own.
  std::string api_key_;
};

// Parses YAML into a message.
void ParseInto(const std::string& yaml, google::protobuf::Message& message);
template <typename Message>
Message Parse(const std::string& yaml) {
  Message message;
  ParseInto(yaml, message);
  return message;
}

MATCHER(Succeeded, "") {
  *result_listener << "the result is " << arg.result().ShortDebugString();
  return arg.state() == v1::SESSION_STATE_SUCCEEDED;
}

MATCHER_P2(FailedFor, reason, words, "") {
  *result_listener << "the result is " << arg.result().ShortDebugString();
  return arg.state() == v1::SESSION_STATE_FAILED && arg.result().failure_reason() == reason &&
         arg.result().message().find(words) != std::string::npos;
}

}  // namespace steadyhand::testing
