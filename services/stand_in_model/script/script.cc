#include "services/stand_in_model/script/script.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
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

std::string Text(const Node& node) { return std::string(node.String()); }

int64_t Count(const Node& node) {
  if (!node.is_string()) return node.Integer(1, 1);
  node.OneOf({"forever"});
  return kUnlimited;
}

absl::Duration ReadDuration(const Node& node, absl::Duration fallback) {
  absl::Duration duration = fallback;
  if (node.present() && (!node.is_string() || !absl::ParseDuration(node.String(), &duration) ||
                         duration < absl::ZeroDuration() || duration > kLongestWait)) {
    node.Fail("Input should be a duration such as 250ms or 2s, of at most 1h");
  }
  return duration;
}

Reply ReadReply(const Node& node, const Folder& folder) {
  Reply reply{.text = Text(node["text"]),
              .raw_text = Text(node["raw_text"]),
              .stop_reason = Text(node["stop_reason"]),
              .safety_check = Text(node["safety_check"])};
  if (node["thinking"].is_bool()) {
    reply.may_think = node["thinking"].Bool();
  } else {
    reply.thinking = Text(node["thinking"]);
  }
  for (const Node& call : node["calls"].Items()) reply.calls.push_back(ReadCall(call, folder));
  if (!reply.safety_check.empty() && std::ranges::none_of(reply.calls, &Call::IsForComputer)) {
    node["safety_check"].Fail("The reply has no computer call to carry it");
  }
  return reply;
}

void ReadFaultOptions(const Node& node, const Folder& folder, Fault& fault) {
  node.AllowOnly({"kind", "times", "status", "headers", "body", "message", "after_events",
                  "duration", "reply"});
  fault.times = Count(node["times"]);
  if (fault.kind == Kind::kStatus) node.Required("status");
  fault.status = static_cast<int>(node["status"].Integer(fault.status, 200, 599));
  for (const auto& [name, value] : node["headers"].Members()) {
    const std::string text = value.is_string() ? Text(value) : value.Dump();
    if ((name + text).find_first_of("\r\n") != std::string::npos) {
      value.Fail("A header cannot hold a line break");
    }
    fault.headers[absl::AsciiStrToLower(name)] = text;
  }
  if (node["body"].present()) fault.body = Text(node["body"]);
  fault.message = Text(node["message"]);
  if (node["after_events"].present()) {
    fault.after_events = node["after_events"].Integer(0, -kUnlimited);
  }
  fault.duration = ReadDuration(node["duration"], fault.duration);
  node["reply"].AllowOnly({"thinking", "text", "raw_text", "calls", "stop_reason", "safety_check"});
  fault.reply = ReadReply(node["reply"], folder);
}

Fault ReadFault(const Node& node, const Folder& folder) {
  Fault fault{.status = 529, .duration = kLongestWait};
  fault.name = node.is_string()
                   ? Text(node)
                   : std::string(node["kind"].String(node["reply"].present() ? "reply" : "status"));
  std::string known;
  for (const auto& [name, kind] : kFaultKinds) {
    if (name == fault.name) fault.kind = kind;
    absl::StrAppend(&known, " ", name);
  }
  if (fault.kind == Kind::kNone) {
    node.Fail(absl::StrCat("No fault is called ", Quote(fault.name), ". The kinds are:", known));
  }
  if (!node.is_string()) ReadFaultOptions(node, folder, fault);
  return fault;
}

Turn ReadTurn(const Node& node, const Folder& folder) {
  node.AllowOnly({"thinking", "text", "raw_text", "calls", "stop_reason", "repeat", "delay",
                  "expect", "faults", "safety_check"});
  Turn turn{.reply = ReadReply(node, folder),
            .repeat = Count(node["repeat"]),
            .delay = ReadDuration(node["delay"], absl::ZeroDuration())};
  if (const Node expect = node["expect"]; expect.is_object()) {
    expect.AllowOnly({"contains", "not_contains"});
    turn.must_contain = expect["contains"].Strings();
    turn.must_not_contain = expect["not_contains"].Strings();
  } else {
    turn.must_contain = expect.Strings();
  }
  for (const Node& fault : node["faults"].Items()) turn.faults.push_back(ReadFault(fault, folder));
  return turn;
}

Conversation ReadConversation(const Node& node, const Folder& folder) {
  node.AllowOnly(
      {"match", "match_system", "match_last", "match_model", "match_screen", "capture", "turns"});
  Conversation conversation{.match = Text(node["match"]),
                            .match_system = Text(node["match_system"]),
                            .match_last = Text(node["match_last"]),
                            .match_model = Text(node["match_model"])};
  if (node["match_screen"].present())
    conversation.match_screen = ReadSought(node["match_screen"], folder);
  if (const Node capture = node["capture"]; capture.present()) {
    conversation.capture = ReadPattern(capture);
  }
  for (const Node& turn : node.Required("turns").Items()) {
    conversation.turns.push_back(ReadTurn(turn, folder));
  }
  return conversation;
}

RateLimit ReadRateLimit(const Node& node) {
  node.AllowOnly({"requests", "input_tokens", "period"});
  const RateLimit limit{.requests = node["requests"].Integer(kUnlimited, 1, INT32_MAX),
                        .input_tokens = node["input_tokens"].Integer(kUnlimited, 1, INT32_MAX),
                        .period = ReadDuration(node["period"], RateLimit().period)};
  if (limit.period == absl::ZeroDuration()) node["period"].Fail("Input should be more than 0s");
  return limit;
}

ChatStyle ReadChatStyle(const Node& node) {
  node.AllowOnly({"coordinates", "calls", "server"});
  const absl::string_view space = node["coordinates"].OneOf({"grid", "pixels", "resized"});
  const absl::string_view calls = node["calls"].OneOf({"native", "json", "xml"});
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
  ASSIGN_OR_RETURN(const Document document, ParseYaml(text));
  absl::Status problem;
  const Node root(*document, problem);
  root.AllowOnly({"conversations", "verifications", "limits", "models", "seed", "summary_faults",
                  "rate_limit", "chat", "token_lifetime", "log_bodies"});
  Script script;
  for (const Node& conversation : root.Required("conversations").Items()) {
    script.conversations.push_back(ReadConversation(conversation, folder));
  }
  for (const Node& verification : root["verifications"].Items()) {
    script.verifications.push_back(ReadConversation(verification, folder));
  }
  script.verifications.push_back(Agreement());
  const Node limits = root["limits"];
  limits.AllowOnly({"body_bytes", "images", "context_tokens"});
  script.limits = {.body_bytes = limits["body_bytes"].Integer(kUnlimited),
                   .images = limits["images"].Integer(kUnlimited),
                   .context_tokens = limits["context_tokens"].Integer(kUnlimited)};
  for (const auto& [id, like] : root["models"].Members()) script.models[id] = Text(like);
  script.seed = root["seed"].Integer(0);
  for (const Node& fault : root["summary_faults"].Items()) {
    script.summary_faults.push_back(ReadFault(fault, folder));
  }
  script.rate_limit = ReadRateLimit(root["rate_limit"]);
  script.chat = ReadChatStyle(root["chat"]);
  script.token_lifetime = ReadDuration(root["token_lifetime"], script.token_lifetime);
  script.log_bodies = root["log_bodies"].Bool(true);
  RETURN_IF_ERROR(problem);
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
