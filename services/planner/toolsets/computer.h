#pragma once

#include <set>
#include <string>

#include "services/planner/toolsets/action_writer.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {

// What every provider's computer tool has in common.
class ComputerToolset : public Toolset {
 public:
  struct Setup {
    std::string version;
    Space space;
    // The members that are not switched off.
    std::set<std::string> enabled;
  };

  explicit ComputerToolset(Setup setup) : setup_(std::move(setup)) {}

  bool Owns(const v1::ToolCall& call) const override { return call.toolset() == "computer"; }
  v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const override;
  std::string HaltText() const override;

 protected:
  const Setup& setup() const { return setup_; }
  // Adds the actions to `parsed`, unless one is switched off.
  void Accept(std::vector<v1::Action> actions, ToolInput& input, v1::Call& parsed) const;
  static void RejectAction(const std::string& name, absl::string_view available, ToolInput& input);

 private:
  const Setup setup_;
};

std::unique_ptr<Toolset> NewAnthropicComputer(ComputerToolset::Setup setup);
std::unique_ptr<Toolset> NewOpenAiComputer(ComputerToolset::Setup setup);
std::unique_ptr<Toolset> NewGeminiComputer(ComputerToolset::Setup setup);
std::unique_ptr<Toolset> NewQwenComputer(ComputerToolset::Setup setup);

bool IsGeminiFunction(const std::string& name);

}  // namespace steadyhand::planner
