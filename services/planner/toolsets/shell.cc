#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

class ShellToolset : public Toolset {
 public:
  explicit ShellToolset(const v1::ToolSettings& settings) : timeout_(settings.shell_timeout()) {}

  void Declare(v1::ConversationStarted& start) const override {
    start.add_tools(R"({"type":"bash_20250124","name":"bash"})");
  }

  bool Owns(const v1::ToolCall& call) const override {
    return call.toolset().empty() && call.name() == "bash";
  }

  std::vector<v1::Action> Parse(const v1::ToolCall& /*call*/, ToolInput& input) const override {
    v1::Action action;
    v1::Shell& shell = *action.mutable_shell();
    shell.set_restart(input.Flag("restart"));
    if (!shell.restart() || input.Has("command")) shell.set_command(input.Text("command"));
    if (!shell.restart() && shell.command().empty()) input.Reject("`command` is empty");
    *shell.mutable_timeout() = timeout_;
    return {action};
  }

  v1::Part Render(const v1::Action& /*action*/, const v1::ActionResult& result) const override {
    return OutputPart(result);
  }

 private:
  const google::protobuf::Duration timeout_;
};

}  // namespace

std::unique_ptr<Toolset> NewShellToolset(const v1::ToolSettings& settings) {
  return std::make_unique<ShellToolset>(settings);
}

}  // namespace steadyhand::planner
