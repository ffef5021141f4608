#include "services/stand_in_model/script/script.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/config/spelling.h"
#include "services/stand_in_model/script/call_reader.h"

namespace steadyhand::stand_in {
namespace {

using Folder = std::filesystem::path;
using Kind = Fault::Kind;

constexpr absl::Duration kLongestWait = absl::Hours(1);

constexpr std::pair<absl::string_view, Kind> kFaultKinds[] = {
    {"status", Kind::kStatus},
    {"spend_limit", Kind::kSpendLimit},
    {"stale_signature", Kind::kStaleSignature},
    {"hang_up", Kind::kHangUp},
    {"reply", Kind::kReply},
    {"truncated_call", Kind::kTruncatedCall},
    {"unknown_parts", Kind::kUnknownParts},
    {"cut", Kind::kCut},
    {"early_end", Kind::kEarlyEnd},
    {"error_event", Kind::kErrorEvent},
    {"stall", Kind::kStall},
    {"malformed_sse", Kind::kMalformedSse},
    {"malformed_json", Kind::kMalformedJson},
};

int64_t Count(const Setting& node) {
  return config::IsSameName(node.String(), "forever") ? kUnlimited : node.Integer(1, 1);
}

Reply ReadReply(const Setting& node, const Folder& folder) {
  Reply reply{.text = node["text"].String(),
              .raw_text = node["raw_text"].String(),
              .stop_reason = node["stop_reason"].String(),
              .safety_check = node["safety_check"].String()};
  if (const Setting thinking = node["thinking"];
      thinking.IsBare("true") || thinking.IsBare("false")) {
    reply.may_think = thinking.Bool();
  } else {
    reply.thinking = thinking.String();
  }
  for (const Setting& call : node["calls"].Items()) reply.calls.push_back(ReadCall(call, folder));
  if (!reply.safety_check.empty() && std::ranges::none_of(reply.calls, &Call::IsForComputer)) {
    node["safety_check"].Fail("the reply has no computer call to carry it");
  }
  return reply;
}

void ReadFaultOptions(const Setting& node, const Folder& folder, Fault& fault) {
  node.AllowOnly({"kind", "times", "status", "headers", "body", "message", "after_events",
                  "duration", "reply"});
  fault.times = Count(node["times"]);
  if (fault.kind == Kind::kStatus) node.Required("status");
  fault.status = static_cast<int>(node["status"].Integer(fault.status, 200, 599));
  for (const auto& [name, value] : node["headers"].Members()) {
    const std::string text = value.String();
    if ((name + text).find_first_of("\r\n") != std::string::npos) {
      value.Fail("a header cannot hold a line break");
    }
    fault.headers[absl::AsciiStrToLower(name)] = text;
  }
  if (node["body"].present()) fault.body = node["body"].String();
  fault.message = node["message"].String();
  if (node["after_events"].present()) {
    fault.after_events = node["after_events"].Integer(0, -kUnlimited);
  }
  fault.duration = node["duration"].Duration(fault.duration, kLongestWait);
  node["reply"].AllowOnly({"thinking", "text", "raw_text", "calls", "stop_reason", "safety_check"});
  fault.reply = ReadReply(node["reply"], folder);
}

Fault ReadFault(const Setting& node, const Folder& folder) {
  Fault fault{.status = 529, .duration = kLongestWait};
  std::vector<std::string> names;
  for (const auto& [name, kind] : kFaultKinds) names.emplace_back(name);
  fault.name = (node.is_scalar() ? node : node["kind"]).OneOf(names);
  if (fault.name.empty()) fault.name = node["reply"].present() ? "reply" : "status";
  for (const auto& [name, kind] : kFaultKinds) {
    if (name == fault.name) fault.kind = kind;
  }
  if (!node.is_scalar()) ReadFaultOptions(node, folder, fault);
  return fault;
}

Turn ReadTurn(const Setting& node, const Folder& folder) {
  node.AllowOnly({"thinking", "text", "raw_text", "calls", "stop_reason", "repeat", "delay",
                  "expect", "faults", "safety_check"});
  Turn turn{.reply = ReadReply(node, folder),
            .repeat = Count(node["repeat"]),
            .delay = node["delay"].Duration(absl::ZeroDuration(), kLongestWait)};
  if (const Setting expect = node["expect"]; expect.is_object()) {
    expect.AllowOnly({"contains", "not_contains"});
    turn.must_contain = expect["contains"].Strings();
    turn.must_not_contain = expect["not_contains"].Strings();
  } else {
    turn.must_contain = expect.Strings();
  }
  for (const Setting& fault : node["faults"].Items())
    turn.faults.push_back(ReadFault(fault, folder));
  return turn;
}

Conversation ReadConversation(const Setting& node, const Folder& folder) {
  node.AllowOnly(
      {"match", "match_system", "match_last", "match_model", "match_screen", "capture", "turns"});
  Conversation conversation{.match = node["match"].String(),
                            .match_system = node["match_system"].String(),
                            .match_last = node["match_last"].String(),
                            .match_model = node["match_model"].String()};
  if (node["match_screen"].present())
    conversation.match_screen = ReadSought(node["match_screen"], folder);
  if (const Setting capture = node["capture"]; capture.present()) {
    conversation.capture = ReadPattern(capture);
  }
  for (const Setting& turn : node.Required("turns").Items()) {
    conversation.turns.push_back(ReadTurn(turn, folder));
  }
  return conversation;
}

RateLimit ReadRateLimit(const Setting& node) {
  node.AllowOnly({"requests", "input_tokens", "period"});
  const RateLimit limit{.requests = node["requests"].Integer(kUnlimited, 1, INT32_MAX),
                        .input_tokens = node["input_tokens"].Integer(kUnlimited, 1, INT32_MAX),
                        .period = node["period"].Duration(RateLimit().period, kLongestWait)};
  if (limit.period == absl::ZeroDuration()) node["period"].Fail("expected more than 0s");
  return limit;
}

ChatStyle ReadChatStyle(const Setting& node) {
  node.AllowOnly({"coordinates", "calls", "server"});
  const std::string space = node["coordinates"].OneOf({"grid", "pixels", "resized"});
  const std::string calls = node["calls"].OneOf({"native", "json", "xml"});
  return {.coordinates = space == "pixels"    ? Coordinates::kPixels
                         : space == "resized" ? Coordinates::kResized
                                              : Coordinates::kGrid,
          .calls = calls == "json"  ? ChatStyle::Calls::kJson
                   : calls == "xml" ? ChatStyle::Calls::kXml
                                    : ChatStyle::Calls::kNative,
          .vllm = node["server"].OneOf({"llama.cpp", "vllm"}) == "vllm"};
}

Conversation Agreement() {
  const Call verdict{.name = std::string(kVerdictTool),
                     .input = R"({"finding":"The stand-in agrees without looking.","holds":true})"};
  return {.turns = {{.reply = {.calls = {verdict}}}}};
}

}  // namespace

absl::StatusOr<Script> ParseScript(const std::string& text, const Folder& folder) {
  ASSIGN_OR_RETURN(const auto document, config::ParseDocument(text));
  absl::Status problem;
  const Setting root(*document, problem);
  root.AllowOnly({"conversations", "verifications", "limits", "models", "seed", "summary_faults",
                  "rate_limit", "chat", "token_lifetime", "log_bodies"});
  Script script;
  for (const Setting& conversation : root.Required("conversations").Items()) {
    script.conversations.push_back(ReadConversation(conversation, folder));
  }
  for (const Setting& verification : root["verifications"].Items()) {
    script.verifications.push_back(ReadConversation(verification, folder));
  }
  script.verifications.push_back(Agreement());
  const Setting limits = root["limits"];
  limits.AllowOnly({"body_bytes", "images", "context_tokens"});
  script.limits = {.body_bytes = limits["body_bytes"].Integer(kUnlimited),
                   .images = limits["images"].Integer(kUnlimited),
                   .context_tokens = limits["context_tokens"].Integer(kUnlimited)};
  for (const auto& [id, like] : root["models"].Members()) script.models[id] = like.String();
  script.seed = root["seed"].Integer(0);
  for (const Setting& fault : root["summary_faults"].Items()) {
    script.summary_faults.push_back(ReadFault(fault, folder));
  }
  script.rate_limit = ReadRateLimit(root["rate_limit"]);
  script.chat = ReadChatStyle(root["chat"]);
  script.token_lifetime = root["token_lifetime"].Duration(script.token_lifetime, kLongestWait);
  script.log_bodies = root["log_bodies"].Bool(true);
  RETURN_IF_ERROR(problem);
  return script;
}

absl::StatusOr<Script> ReadScript(const std::filesystem::path& path) {
  constexpr size_t kMaxScriptBytes = size_t{16} << 20;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxScriptBytes));
  absl::StatusOr<Script> script = ParseScript(text, path.parent_path());
  if (!script.ok()) return InFile(path.string(), script.status());
  return script;
}

absl::string_view Script::ModelLike(absl::string_view id) const {
  const auto alias = models.find(std::string(id));
  return alias == models.end() ? id : alias->second;
}

bool ReturnsOtherImages(absl::string_view name) {
  return IsAnyOf(name, {"zoom", "str_replace_based_edit_tool"});
}

bool IsComputerAction(absl::string_view name) {
  return IsAnyOf(
      name, {"screenshot", "zoom", "left_click", "right_click", "middle_click", "double_click",
             "triple_click", "left_click_drag", "mouse_move", "left_mouse_down", "left_mouse_up",
             "cursor_position", "scroll", "type", "key", "hold_key", "wait"});
}

}  // namespace steadyhand::stand_in
