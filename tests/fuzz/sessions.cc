#include "tests/fuzz/sessions.h"

#include <array>

#include "services/lib/config/proto_file.h"
#include "services/planner/models/provider_table.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"

namespace steadyhand::fuzz {

const planner::Settings& DefaultSettings() {
  static const planner::Settings kSettings = [] {
    wire::PlannerConfig config;
    RequireOk(config::ParseProto("pools: {name: default, executors: '127.0.0.1:1'}", "", config));
    return RequireOk(planner::Settings::From(config, [](const std::string&) { return ""; }));
  }();
  return kSettings;
}

Session::Session(const std::string& model_id)
    : model(RequireOk(DefaultSettings().models.Find(model_id))) {
  RequireOk(config::ParseProto(R"(
      tools: {enabled: [computer, shell, editor, browser, targets, clipboard]}
      browser: {optional_actions: [upload, run_script, read_console, read_network]}
      secrets: {name: pin}
      waits: {allow_questions: true}
      result_schema: '{"type": "object", "properties": {"total": {"type": "number"}}}')",
                               "spec", spec));
  RequireOk(config::ParseProto(R"(
      screen_size: &native {width: 1920, height: 1080}
      image_size: &shown {width: 1280, height: 720}
      viewport: *native
      page_image_size: *shown)",
                               "desktop", desktop));
  v1::ConversationStarted& start = conversation.start;
  start.set_dialect(planner::DialectName(model.api()));
  start.set_computer_tool(model.computer_tool());
  start.set_coordinates(model.coordinates());
  toolbox = std::make_unique<planner::Toolbox>(spec, start, desktop);
  toolbox->Declare(start, model);
  conversation.turns.push_back({1, v1::MessageAdded()});
}

const Session& TakeSession(absl::string_view& input) {
  static const std::array kSessions = {Session("claude-sonnet-5-6"), Session("claude-opus-4-7"),
                                       Session("gpt-6.1-sol"),       Session("gemini-3.8-flash"),
                                       Session("qwen3-vl"),          Session("qwen2.5-vl")};
  return kSessions.at(TakeChoice(input, kSessions.size()));
}

}  // namespace steadyhand::fuzz
