// Requests of Anthropic's Messages API, also as Bedrock and Vertex take them.

#include <algorithm>
#include <ranges>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "services/planner/dialects/dialect.h"

namespace steadyhand::planner::anthropic {
namespace {

constexpr const char* kVersion = "2026-10-21";
constexpr const char* kCompactionBeta = "compact-2026-09-04";
// The newest marker writes the cache. The one before is where the last request wrote it.
constexpr size_t kMarkedMessages = 2;
constexpr size_t kMostStateChanges = 200;

void MarkLast(Json& blocks) {
  if (!blocks.empty()) blocks.back()["cache_control"] = {{"type", "ephemeral"}};
}

Json DownloadChange(const v1::Download& download) {
  Json change = {
      {"type", "download_started"}, {"download_id", download.id()}, {"url", download.url()}};
  if (download.state() == v1::DOWNLOAD_STATE_COMPLETED) {
    change["type"] = "download_completed";
    if (!download.path().empty()) change["path"] = download.path();
    change["size_bytes"] = download.size_bytes();
  } else if (download.state() == v1::DOWNLOAD_STATE_FAILED) {
    change["type"] = "download_failed";
    if (!download.error().empty()) change["error"] = download.error();
  }
  return change;
}

Json BrowserStateBlock(const v1::BrowserState& state) {
  Json block = {{"type", "browser_state"}, {"tabs", Json::array()}};
  Json changes = Json::array();
  for (const v1::Tab& tab : state.tabs()) {
    block["tabs"].push_back({{"tab_id", tab.id()}, {"title", tab.title()}, {"url", tab.url()}});
    if (tab.active()) block["tabs"].back()["active"] = true;
    if (std::ranges::count(state.opened_tabs(), tab.id()) > 0) {
      changes.push_back({{"type", "tab_opened"}, {"tab_id", tab.id()}});
    }
  }
  // Only the newest news of a download is of use.
  std::set<std::string> told;
  for (const v1::Download& download : std::views::reverse(state.downloads())) {
    if (changes.size() < kMostStateChanges && told.insert(download.id()).second) {
      changes.push_back(DownloadChange(download));
    }
  }
  if (!changes.empty()) block["state_changes"] = std::move(changes);
  return block;
}

void AddParts(Json& blocks, const google::protobuf::RepeatedPtrField<v1::Part>& parts) {
  for (const v1::Part& part : parts) {
    if (part.has_browser()) {
      blocks.push_back(BrowserStateBlock(part.browser()));
      continue;
    }
    if (!part.has_image()) {
      blocks.push_back({{"type", "text"}, {"text", part.text()}});
      continue;
    }
    const Json source = {{"type", "base64"},
                         {"media_type", part.image().image().media_type()},
                         {"data", PictureMark(part.image())}};
    blocks.push_back({{"type", "image"}, {"source", source}});
  }
}

std::vector<std::string> BetasOf(const Question& question) {
  const v1::ConversationStarted& start = question.conversation.start;
  std::vector<std::string> betas(start.betas().begin(), start.betas().end());
  const bool compacts =
      (question.summarizes && question.model.compacts()) || start.handover().has_compaction();
  if (compacts && std::ranges::count(betas, kCompactionBeta) == 0) {
    betas.emplace_back(kCompactionBeta);
  }
  return betas;
}

// The platforms differ in where the model, the version and the betas go.
Json Address(const Question& question, std::vector<std::string>& headers) {
  const wire::ModelInfo& model = question.model;
  const std::vector<std::string> betas = BetasOf(question);
  const bool invokes = model.api() == wire::API_BEDROCK_INVOKE;
  Json fields = Json::object();
  if (invokes || model.api() == wire::API_VERTEX) {
    fields["anthropic_version"] =
        invokes && !model.bedrock_version().empty() ? model.bedrock_version() : kVersion;
  } else {
    fields["model"] = model.provider_id();
    headers.push_back(absl::StrCat("anthropic-version: ", kVersion));
  }
  if (!betas.empty() && invokes) fields["anthropic_beta"] = betas;
  if (!betas.empty() && !invokes) headers.push_back("anthropic-beta: " + absl::StrJoin(betas, ","));
  fields["max_tokens"] = question.settings.max_output_tokens();
  if (!invokes) fields["stream"] = !question.settings.disable_streaming();
  return fields;
}

void AddReasoning(Json& fields, const v1::ModelSettings& settings) {
  fields["thinking"]["type"] =
      absl::AsciiStrToLower(absl::StripPrefix(v1::Thinking_Name(settings.thinking()), "THINKING_"));
  if (settings.thinking() == v1::THINKING_ENABLED) {
    fields["thinking"]["budget_tokens"] = settings.thinking_budget_tokens();
  } else if (settings.thinking() == v1::THINKING_ADAPTIVE) {
    // Otherwise current models show watchers nothing between their tool calls.
    fields["thinking"]["display"] = "summarized";
  }
  if (settings.effort() != v1::EFFORT_UNSPECIFIED) {
    fields["output_config"]["effort"] = EffortWord(settings.effort());
  }
}

class Messages : public Dialect {
 public:
  Outline Sketch(const Question& question) const override {
    const Conversation& conversation = question.conversation;
    Outline outline;
    Json fields = Address(question, outline.headers);
    AddReasoning(fields, question.settings);
    for (const std::string& tool : conversation.start.tools()) {
      fields["tools"].push_back(Json::parse(tool, nullptr, /*allow_exceptions=*/false));
    }
    for (const std::string& text : conversation.start.system()) {
      fields["system"].push_back({{"type", "text"}, {"text", text}});
    }
    const bool asks_for_words = question.summarizes && !question.model.compacts();
    if (asks_for_words) fields["tool_choice"] = {{"type", "none"}};
    if (question.summarizes && !asks_for_words) {
      fields["compaction"] = {{"type", "summarize"}, {"instructions", kSummaryRequest}};
    }
    if (!question.settings.disable_caching()) {
      MarkLast(fields["system"]);
      // Another `tool_choice` misses the cache, and nothing would read what it wrote.
      for (const Turn& turn : std::views::reverse(conversation.turns)) {
        if (asks_for_words || outline.marked.size() == kMarkedMessages) break;
        if (std::holds_alternative<v1::MessageAdded>(turn.content))
          outline.marked.insert(turn.sequence);
      }
    }
    outline.head = OpenList(std::move(fields), question.model, "messages");
    return outline;
  }

  std::string WriteMessage(const v1::ConversationStarted& /*start*/,
                           const v1::MessageAdded& message, bool marked) const override {
    Json blocks = Json::array();
    for (const v1::ToolResult& result : message.tool_results()) {
      Json block = {{"type", "tool_result"}, {"tool_use_id", result.call_id()}};
      if (!result.toolset().empty()) block["toolset_name"] = result.toolset();
      if (result.is_error()) block["is_error"] = true;
      AddParts(block["content"], result.parts());
      blocks.push_back(std::move(block));
    }
    AddParts(blocks, message.parts());
    if (marked) MarkLast(blocks);
    return Json({{"role", "user"}, {"content", std::move(blocks)}}).dump();
  }

  std::string WriteReply(const std::string& content, bool drop_reasoning) const override {
    Json kept = Json::array();
    if (drop_reasoning) {
      for (Json& block : Json::parse(content, nullptr, /*allow_exceptions=*/false)) {
        if (!IsThinking(block)) kept.push_back(std::move(block));
      }
    }
    return absl::StrCat(R"({"role":"assistant","content":)", drop_reasoning ? kept.dump() : content,
                        "}");
  }

  std::unique_ptr<ReplyDecoder> NewDecoder(const Question& question) const override {
    return NewReplyDecoder(question);
  }
};

}  // namespace

const Dialect& TheDialect() {
  static const Messages kDialect;
  return kDialect;
}

}  // namespace steadyhand::planner::anthropic
