#include "services/stand_in_model/script/script.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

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

std::vector<std::string> Texts(const Node& node) {
  if (node.is_string()) return {Text(node)};
  std::vector<std::string> texts;
  for (const Node& item : node.Items()) texts.push_back(Text(item));
  return texts;
}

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
              .stop_reason = Text(node["stop_reason"])};
  if (node["thinking"].is_bool()) {
    reply.may_think = node["thinking"].Bool();
  } else {
    reply.thinking = Text(node["thinking"]);
  }
  for (const Node& call : node["calls"].Items()) reply.calls.push_back(ReadCall(call, folder));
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
  node["reply"].AllowOnly({"thinking", "text", "raw_text", "calls", "stop_reason"});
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
                  "expect", "faults"});
  Turn turn{.reply = ReadReply(node, folder),
            .repeat = Count(node["repeat"]),
            .delay = ReadDuration(node["delay"], absl::ZeroDuration())};
  if (const Node expect = node["expect"]; expect.is_object()) {
    expect.AllowOnly({"contains", "not_contains"});
    turn.must_contain = Texts(expect["contains"]);
    turn.must_not_contain = Texts(expect["not_contains"]);
  } else {
    turn.must_contain = Texts(expect);
  }
  for (const Node& fault : node["faults"].Items()) turn.faults.push_back(ReadFault(fault, folder));
  return turn;
}

Conversation ReadConversation(const Node& node, const Folder& folder) {
  node.AllowOnly({"match", "match_system", "match_last", "match_screen", "capture", "turns"});
  Conversation conversation{.match = Text(node["match"]),
                            .match_system = Text(node["match_system"]),
                            .match_last = Text(node["match_last"])};
  if (node["match_screen"].present())
    conversation.match_screen = ReadSought(node["match_screen"], folder);
  if (const Node capture = node["capture"]; capture.present()) {
    conversation.capture = std::make_shared<RE2>(Text(capture), RE2::Quiet);
    if (!conversation.capture->ok()) capture.Fail(conversation.capture->error());
  }
  for (const Node& turn : node.Required("turns").Items()) {
    conversation.turns.push_back(ReadTurn(turn, folder));
  }
  return conversation;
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
  root.AllowOnly({"conversations", "verifications", "limits", "models", "seed"});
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
  RETURN_IF_ERROR(problem);
  return script;
}

bool IsComputerAction(absl::string_view name) {
  return IsAnyOf(
      name, {"screenshot", "zoom", "left_click", "right_click", "middle_click", "double_click",
             "triple_click", "left_click_drag", "mouse_move", "left_mouse_down", "left_mouse_up",
             "cursor_position", "scroll", "type", "key", "hold_key", "wait"});
}

}  // namespace steadyhand::stand_in
