#include <algorithm>

#include <absl/strings/match.h>

#include "services/stand_in_model/anthropic/readers.h"
#include "services/stand_in_model/provider/tool_name.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr absl::string_view kComputerToolset = "computer_toolset_20260801";
constexpr absl::string_view kBrowserToolset = "browser_toolset_20260801";
constexpr int kComputerToolsetTokens = 4500;
constexpr int kZoomTokens = 410;
constexpr int kBrowserToolsetTokens = 6600;
// An estimate for each of the service's other tools.
constexpr int kBuiltInToolTokens = 700;
constexpr int kDefaultBrowserMembers = 27;

bool IsOptionalBrowserMember(absl::string_view name) {
  return IsAnyOf(name, {"javascript_exec", "file_upload", "read_console", "read_network"});
}

bool IsBrowserMember(absl::string_view name) {
  return (IsComputerAction(name) && name != "cursor_position") || IsOptionalBrowserMember(name) ||
         IsAnyOf(name, {"navigate", "hover", "scroll_to", "read_page", "find", "get_page_text",
                        "form_input", "new_tab", "list_tabs", "switch_tab", "close_tab"});
}

void Name(const Node& tool, absl::string_view name, Request& request) {
  if (!request.tool_names.emplace(name).second) Refuse(tool, "tools: Tool names must be unique.");
}

void RequireAbility(const Node& tool, Ability ability, const Request& request) {
  if (request.model.Has(ability)) return;
  Refuse(tool, "'", request.model_id, "' does not support tool types: ", tool["type"].String(),
         ".");
}

void CheckMembers(const Node& configs, bool computer) {
  int enabled = computer ? kComputerActions : kDefaultBrowserMembers;
  int deferred = 0;
  for (const auto& [name, config] : configs.Members()) {
    if (!(computer ? IsComputerAction(name) : IsBrowserMember(name))) config.Forbid();
    config.AllowOnly({"enabled", "defer_loading"});
    const bool on_by_default = !IsOptionalBrowserMember(name);
    const bool on = config["enabled"].Bool(on_by_default);
    enabled += static_cast<int>(on) - static_cast<int>(on_by_default);
    if (config["defer_loading"].Bool() && on) ++deferred;
  }
  if (enabled == 0) configs.Fail("At least one member must be enabled");
  if (deferred != 0 && deferred != enabled) {
    configs.Fail("All enabled members must have the same `defer_loading`");
  }
}

int ReadToolset(const Node& tool, bool computer, Request& request) {
  RequireAbility(tool, kToolsets, request);
  tool.AllowOnly({"type", "configs", "cache_control", "allowed_callers", "strict"});
  if (tool["strict"].Bool()) tool["strict"].Forbid();
  Name(tool, computer ? "computer" : "browser", request);
  if (request.betas.contains("fine-grained-tool-streaming-2025-05-14")) {
    tool.Fail("A toolset cannot be used with the beta fine-grained-tool-streaming-2025-05-14");
  }
  CheckMembers(tool["configs"], computer);
  if (!computer) return kBrowserToolsetTokens;
  return kComputerToolsetTokens - (tool["configs"]["zoom"]["enabled"].Bool(true) ? 0 : kZoomTokens);
}

void ReadLegacyComputer(const Node& tool, bool newer, Request& request) {
  RequireAbility(tool, newer ? kComputer20251124 : kComputer20250124, request);
  const char* beta = newer ? "computer-use-2025-11-24" : "computer-use-2025-01-24";
  if (!request.betas.contains(beta)) {
    tool.Fail(absl::StrCat(tool["type"].String(), " needs the header anthropic-beta: ", beta));
  }
  tool.AllowOnly({"type", "name", "display_width_px", "display_height_px", "display_number",
                  "enable_zoom", "cache_control", "strict", "allowed_callers", "defer_loading"});
  if (!newer) tool["enable_zoom"].Forbid();
  tool.Required("display_width_px").Integer(1, 1);
  tool.Required("display_height_px").Integer(1, 1);
  Name(tool, tool.Required("name").OneOf({"computer"}), request);
  request.legacy_computer = true;
}

void ReadShellOrEditor(const Node& tool, absl::string_view type, Request& request) {
  tool.AllowOnly({"type", "name", "max_characters", "cache_control", "strict", "allowed_callers",
                  "defer_loading", "input_examples"});
  if (type != "text_editor_20250728") tool["max_characters"].Forbid();
  const absl::string_view name = type == "bash_20250124"          ? "bash"
                                 : type == "text_editor_20250124" ? "str_replace_editor"
                                                                  : "str_replace_based_edit_tool";
  Name(tool, tool.Required("name").OneOf({name}), request);
}

void ReadCustomTool(const Node& tool, Request& request) {
  tool.AllowOnly({"type", "name", "description", "input_schema", "strict", "cache_control",
                  "allowed_callers", "defer_loading", "input_examples"});
  Name(tool, ReadToolName(tool), request);
  const Node schema = tool.Required("input_schema");
  if (schema["oneOf"].present() || schema["allOf"].present() || schema["anyOf"].present()) {
    schema.Fail("input_schema does not support oneOf, allOf, or anyOf at the top level");
  }
  schema.Required("type").OneOf({"object"});
}

Block ReadTool(const Node& tool, Request& request) {
  Block block{.role = "tools",
              .type = tool["type"].String("custom"),
              .canonical = tool.Canonical("cache_control"),
              .tokens = kBuiltInToolTokens,
              .cache_ttl = ReadCacheMarker(tool["cache_control"])};
  const absl::string_view type = block.type;
  if (type == kComputerToolset || type == kBrowserToolset) {
    block.tokens = ReadToolset(tool, type == kComputerToolset, request);
  } else if (IsAnyOf(type, {"computer_20251124", "computer_20250124"})) {
    ReadLegacyComputer(tool, type == "computer_20251124", request);
  } else if (IsAnyOf(type, {"bash_20250124", "text_editor_20250728", "text_editor_20250429",
                            "text_editor_20250124"})) {
    ReadShellOrEditor(tool, type, request);
  } else if (type == "custom") {
    ReadCustomTool(tool, request);
    block.tokens = TextTokens(block.canonical);
  } else {
    tool.Fail(absl::StrCat("Input tag '", type, "' does not match any of the expected tags"));
  }
  return block;
}

void ReadToolChoice(const Node& choice, Request& request) {
  if (!choice.present()) return;
  choice.AllowOnly({"type", "name", "disable_parallel_tool_use"});
  const absl::string_view type = choice.Required("type").OneOf({"auto", "none", "any", "tool"});
  request.forbids_calls = type == "none";
  if (type != "tool") choice["name"].Forbid();
  if (choice["disable_parallel_tool_use"].Bool() || type != "auto") {
    request.tool_choice = choice.Canonical();
  }
  if (!IsAnyOf(type, {"any", "tool"})) return;
  if (!request.model.Has(kForcedTool)) {
    choice.Fail(R"(type "tool" and "any" are not supported for this model.)");
  }
  if (request.thinking == "enabled") {
    choice.Fail("Thinking may not be enabled when tool_choice forces tool use.");
  }
  if (type != "tool") return;
  const absl::string_view name = choice.Required("name").String();
  const bool names_toolset = std::ranges::any_of(request.blocks, [&](const Block& tool) {
    return absl::StartsWith(tool.type, absl::StrCat(name, "_toolset_"));
  });
  if (names_toolset || !request.tool_names.contains(name)) {
    choice.Fail(absl::StrCat("'", name, "' must be a declared tool, not a toolset or a member"));
  }
}

}  // namespace

void ReadTools(const Node& root, Request& request) {
  for (const Node& tool : root["tools"].Items()) request.blocks.push_back(ReadTool(tool, request));
  ReadToolChoice(root["tool_choice"], request);
}

}  // namespace steadyhand::stand_in::anthropic
