#include "services/planner/anthropic/request_encoder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <openssl/evp.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/planner/json/json.h"

namespace steadyhand::planner::anthropic {
namespace {

constexpr absl::string_view kCacheMarker = R"(,"cache_control":{"type":"ephemeral"})";
// Closes a message's last block, its content and itself. A marker goes just before.
constexpr absl::string_view kMessageEnd = "}]}";
// The newest marker writes the cache. The one before is where the last request wrote it.
constexpr int kMarkedMessages = 2;

std::string WireName(absl::string_view enum_name, absl::string_view prefix) {
  return absl::AsciiStrToLower(absl::StripPrefix(enum_name, prefix));
}

void AppendBase64(std::string& json, absl::string_view bytes) {
  const size_t start = json.size();
  json.resize(start + (bytes.size() + 2) / 3 * 4);
  // Its final NUL lands on the string's own.
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(json.data() + start),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
}

// Appends each block with a comma after it.
absl::Status AppendParts(std::string& json, const Question& question,
                         const google::protobuf::RepeatedPtrField<v1::Part>& parts) {
  for (const v1::Part& part : parts) {
    if (!part.has_image()) {
      absl::StrAppend(&json, R"({"type":"text","text":)", Quote(part.text()), "},");
      continue;
    }
    ASSIGN_OR_RETURN(const std::string picture, question.read_blob(part.image().image()));
    absl::StrAppend(&json, R"({"type":"image","source":{"type":"base64","media_type":)",
                    Quote(part.image().image().media_type()), R"(,"data":")");
    AppendBase64(json, picture);
    json += R"("}},)";
  }
  return absl::OkStatus();
}

void CloseList(std::string& json) {
  if (json.back() == ',') json.pop_back();
  json += "]}";
}

absl::StatusOr<std::string> EncodeMessage(const Question& question,
                                          const v1::MessageAdded& message) {
  std::string json = R"({"role":"user","content":[)";
  for (const v1::ToolResult& result : message.tool_results()) {
    absl::StrAppend(&json, R"({"type":"tool_result","tool_use_id":)", Quote(result.call_id()));
    if (!result.toolset().empty()) json += R"(,"toolset_name":)" + Quote(result.toolset());
    if (result.is_error()) json += R"(,"is_error":true)";
    json += R"(,"content":[)";
    RETURN_IF_ERROR(AppendParts(json, question, result.parts()));
    CloseList(json);
    json += ',';
  }
  RETURN_IF_ERROR(AppendParts(json, question, message.parts()));
  CloseList(json);
  json.shrink_to_fit();
  return json;
}

absl::StatusOr<std::string> EncodeReply(const Question& question, const v1::BlobRef& content,
                                        bool drop_reasoning) {
  ASSIGN_OR_RETURN(const std::string blocks, question.read_blob(content));
  std::string json = absl::StrCat(R"({"role":"assistant","content":)", blocks, "}");
  if (!drop_reasoning) return json;
  Json message = Json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (message.is_discarded()) return absl::DataLossError("a stored reply is not JSON");
  Json kept = Json::array();
  for (Json& block : message["content"]) {
    const std::string type = TextMember(block, "type");
    if (type != "thinking" && type != "redacted_thinking") kept.push_back(std::move(block));
  }
  message["content"] = std::move(kept);
  return message.dump();
}

// Everything before the first message.
std::string EncodeHead(const v1::ConversationStarted& start, const v1::ModelSettings& settings) {
  Json head = {{"model", settings.id()},
               {"max_tokens", settings.max_output_tokens()},
               {"stream", !settings.disable_streaming()}};
  head["thinking"]["type"] = WireName(v1::Thinking_Name(settings.thinking()), "THINKING_");
  if (settings.thinking() == v1::THINKING_ENABLED) {
    head["thinking"]["budget_tokens"] = settings.thinking_budget_tokens();
  } else if (settings.thinking() == v1::THINKING_ADAPTIVE) {
    // Otherwise current models show watchers nothing between their tool calls.
    head["thinking"]["display"] = "summarized";
  }
  if (settings.effort() != v1::EFFORT_UNSPECIFIED) {
    head["output_config"]["effort"] = WireName(v1::Effort_Name(settings.effort()), "EFFORT_");
  }
  std::string json = head.dump();
  json.pop_back();
  absl::StrAppend(&json, R"(,"tools":[)", absl::StrJoin(start.tools(), ","), R"(],"system":[)");
  for (int i = 0; i < start.system_size(); ++i) {
    const bool marked = i + 1 == start.system_size() && !settings.disable_caching();
    absl::StrAppend(&json, i > 0 ? "," : "", R"({"type":"text","text":)", Quote(start.system(i)),
                    marked ? kCacheMarker : "", "}");
  }
  return json + R"(],"messages":[)";
}

}  // namespace

absl::StatusOr<absl::string_view> RequestEncoder::EncodeTurn(const Question& question,
                                                             const Turn& turn) {
  const auto* message = std::get_if<v1::MessageAdded>(&turn.content);
  const bool reduced = message != nullptr
                           ? turn.sequence <= question.conversation.pruned_through
                           : turn.sequence < question.conversation.reasoning_dropped_before;
  EncodedTurn& encoded = turns_[turn.sequence];
  if (encoded.json.empty() || encoded.reduced != reduced) {
    ASSIGN_OR_RETURN(encoded.json,
                     message != nullptr
                         ? EncodeMessage(question, *message)
                         : EncodeReply(question, std::get<v1::BlobRef>(turn.content), reduced));
    encoded.reduced = reduced;
  }
  return absl::string_view(encoded.json);
}

absl::StatusOr<std::vector<absl::string_view>> RequestEncoder::Encode(const Question& question) {
  const std::vector<Turn>& turns = question.conversation.turns;
  int markers = question.settings.disable_caching() ? 0 : kMarkedMessages;
  // Built backwards, since the markers go on the newest messages.
  std::vector<absl::string_view> pieces = {"]}"};
  for (auto turn = turns.rbegin(); turn != turns.rend(); ++turn) {
    ASSIGN_OR_RETURN(absl::string_view json, EncodeTurn(question, *turn));
    if (turn != turns.rbegin()) pieces.emplace_back(",");
    if (markers > 0 && std::holds_alternative<v1::MessageAdded>(turn->content)) {
      --markers;
      json.remove_suffix(kMessageEnd.size());
      pieces.insert(pieces.end(), {kMessageEnd, kCacheMarker});
    }
    pieces.push_back(json);
  }
  head_ = EncodeHead(question.conversation.start, question.settings);
  pieces.emplace_back(head_);
  std::ranges::reverse(pieces);
  return pieces;
}

}  // namespace steadyhand::planner::anthropic
