#include "services/planner/pool/needs.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "steadyhand/v1/pool.pb.h"

namespace steadyhand::planner {
namespace {

// Each with the part of the spec that has it.
std::vector<std::pair<v1::Capability, std::string>> NeedsOf(const v1::SessionSpec& spec) {
  std::vector<std::pair<v1::Capability, std::string>> needs;
  const auto need = [&](bool given, v1::Capability capability, const std::string& what) {
    if (given) needs.emplace_back(capability, what);
  };
  for (const int tool : spec.tools().enabled()) {
    const std::string what = v1::Tool_Name(tool) + " in tools.enabled";
    need(tool == v1::TOOL_COMPUTER || tool == v1::TOOL_TARGETS, v1::CAPABILITY_COMPUTER, what);
    need(tool == v1::TOOL_SHELL, v1::CAPABILITY_PROGRAMS, what);
    need(tool == v1::TOOL_EDITOR, v1::CAPABILITY_FILES, what);
    need(tool == v1::TOOL_BROWSER, v1::CAPABILITY_BROWSER, what);
    need(tool == v1::TOOL_TARGETS, v1::CAPABILITY_WORDS, what);
    need(tool == v1::TOOL_CLIPBOARD, v1::CAPABILITY_CLIPBOARD, what);
  }
  need(!spec.desktop().applications().empty(), v1::CAPABILITY_PROGRAMS, "desktop.applications");
  need(!spec.desktop().clipboard().empty(), v1::CAPABILITY_CLIPBOARD, "desktop.clipboard");
  need(!spec.inputs().empty(), v1::CAPABILITY_FILES, "inputs");
  need(!spec.outputs().empty(), v1::CAPABILITY_FILES, "outputs");
  need(std::ranges::count(spec.browser().optional_actions(), "upload") > 0, v1::CAPABILITY_FILES,
       "upload in browser.optional_actions");
  for (const v1::Goal& goal : spec.goals()) {
    for (const v1::Check& check : goal.checks()) {
      need(check.has_command() || check.has_file(), v1::CAPABILITY_PROGRAMS,
           "a check of a command or a file");
    }
  }
  for (const v1::Secret& secret : spec.secrets()) {
    need(!secret.window_title().empty() || !secret.window_class().empty(), v1::CAPABILITY_WINDOWS,
         "a secret that is tied to a window");
  }
  return needs;
}

}  // namespace

absl::Status CheckNeeds(const v1::SessionSpec& spec, const Capabilities& capabilities) {
  if (capabilities.empty()) return absl::OkStatus();
  for (const auto& [capability, what] : NeedsOf(spec)) {
    if (std::ranges::count(capabilities, capability) > 0) continue;
    return WithReason(absl::FailedPreconditionError(absl::StrCat(
                          "the pool ", Quote(spec.desktop().pool()), " lacks ",
                          v1::Capability_Name(capability), ", which is needed for ", what)),
                      reasons::kPoolLacksCapability);
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
