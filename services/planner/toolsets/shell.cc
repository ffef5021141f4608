#include "services/planner/models/dialect_traits.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

class ShellToolset : public Toolset {
 public:
  explicit ShellToolset(const v1::ToolSettings& settings) : timeout_(settings.shell_timeout()) {}

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    if (TraitsOf(start.dialect()).has_shell_and_editor) {
      start.add_tools(R"({"type":"bash_20250124","name":"bash"})");
      return;
    }
    DeclareFunction(start, "bash",
                    "Runs a command in a Bash that keeps its folder and variables between calls. "
                    "Programs that it starts show on the screen. `restart` starts a new shell.",
                    R"({"type":"object","properties":{"command":{"type":"string"},)"
                    R"("restart":{"type":"boolean"}}})");
  }

  bool Owns(const v1::ToolCall& call) const override {
    return call.toolset().empty() && call.name() == "bash";
  }

  void Parse(const v1::ToolCall& /*call*/, ToolInput& input, v1::Call& parsed) const override {
    v1::Shell& shell = *parsed.add_actions()->mutable_shell();
    shell.set_restart(input.Flag("restart"));
    if (!shell.restart() || input.Has("command")) shell.set_command(input.Text("command"));
    if (!shell.restart() && shell.command().empty()) input.Reject("`command` is empty");
    *shell.mutable_timeout() = timeout_;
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
