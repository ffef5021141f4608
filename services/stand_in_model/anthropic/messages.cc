#include <map>
#include <set>
#include <span>

#include "services/stand_in_model/anthropic/readers.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr size_t kMaxMessages = 100'000;

std::vector<Node> BlocksOf(const Node& content) {
  return content.is_string() ? std::vector{content} : content.Items();
}

std::span<Block> BlocksOf(Request& request, const Message& message) {
  return std::span(request.blocks).subspan(message.begin, message.end - message.begin);
}

void ReadMessage(const Node& node, bool last, const ElidedBody& body, Request& request) {
  node.AllowOnly({"role", "content"});
  const absl::string_view role = node.Required("role").OneOf({"user", "assistant", "system"});
  const Node content = node.Required("content");
  const std::vector<Node> blocks = BlocksOf(content);
  const bool empty = blocks.empty() || (content.is_string() && content.String().empty());
  if (empty && !(last && role == "assistant")) {
    node.Fail(absl::StrCat(role, " messages must have non-empty content"));
  }
  const bool only_summary =
      blocks.size() == 1 && blocks[0].is_object() && blocks[0]["type"].String() == "compaction";
  if (role == "assistant" && !only_summary) ++request.assistant_messages;
  if (request.messages.empty() || request.messages.back().role != role) {
    request.messages.push_back({role, request.blocks.size(), request.blocks.size()});
  }
  if (empty) return;
  Message& message = request.messages.back();
  for (const Node& block : blocks) {
    const std::string path = absl::StrCat("messages.", request.messages.size() - 1, ".content.",
                                          message.end++ - message.begin);
    request.blocks.push_back(ReadBlock(block, role, path, body, request));
  }
  if (request.first_message_end == 0) request.first_message_end = message.end;
}

// Also tells each result which action it answers.
void CheckPairing(const Node& root, Request& request) {
  std::set<absl::string_view> used_ids;
  std::map<absl::string_view, const Block*> open_calls;
  const auto require_answered = [&] {
    if (open_calls.empty()) return;
    const Block& call = *open_calls.begin()->second;
    Refuse(root, call.path,
           ": `tool_use` ids were found without `tool_result` blocks immediately after: ",
           call.call_id);
  };
  for (const Message& message : request.messages) {
    if (message.role != "user") require_answered();
    for (Block& block : BlocksOf(request, message)) {
      if (block.type == "tool_use") {
        if (!used_ids.insert(block.call_id).second) {
          Refuse(root, block.path, ": `tool_use` ids must be unique");
        }
        open_calls[block.call_id] = &block;
      } else if (block.type != "tool_result") {
        if (message.role == "user") require_answered();
      } else if (const auto call = open_calls.extract(block.call_id); call.empty()) {
        Refuse(root, block.path,
               ": unexpected `tool_use_id` found in `tool_result` blocks: ", block.call_id);
      } else if (call.mapped()->toolset != block.toolset) {
        Refuse(root, block.path, ": `toolset_name` must be that of the `tool_use` block: '",
               call.mapped()->toolset, "'");
      } else {
        block.action = call.mapped()->action;
      }
    }
  }
  require_answered();
}

void CheckRoles(const Node& root, Request& request) {
  const std::vector<Message>& messages = request.messages;
  for (size_t i = 0; i < messages.size(); ++i) {
    const std::span<Block> blocks = BlocksOf(request, messages[i]);
    if (!blocks.empty() && blocks.back().type == "thinking") {
      Refuse(root, "messages.", i,
             ": The final block in an assistant message cannot be `thinking`.");
    }
    if (messages[i].role != "system") continue;
    if (!request.model.Has(kSystemRole)) {
      Refuse(root, "messages.", i, ": role 'system' is not supported on this model");
    } else if (i == 0 || messages[i - 1].role != "user" ||
               (i + 1 < messages.size() && messages[i + 1].role == "user")) {
      Refuse(root, "messages.", i,
             ": a system message must follow a user message, and must not precede one");
    }
  }
  const bool resumes_pause =
      !request.blocks.empty() && request.blocks.back().type == "server_tool_use";
  if (messages.back().role == "assistant" && request.model.version >= 46 && !resumes_pause &&
      !request.compacts) {
    Refuse(root, "This model does not support assistant message prefill.");
  }
}

// An assistant turn goes on for as long as the user only sends results.
void CheckFinalTurnThinks(const Node& root, Request& request) {
  const Block* first = nullptr;
  for (const Message& message : request.messages) {
    const std::span<Block> blocks = BlocksOf(request, message);
    if (blocks.empty() || blocks.front().IsSummary()) continue;
    if (message.role == "user" && blocks.front().type != "tool_result") first = nullptr;
    if (message.role == "assistant" && first == nullptr) first = &blocks.front();
  }
  if (first == nullptr || first->IsThinking()) return;
  Refuse(root, first->path,
         ": When `thinking` is enabled, a final `assistant` message must start with a thinking "
         "block.");
}

}  // namespace

void ReadMessages(const Node& root, const ElidedBody& body, Request& request) {
  if (const Node system = root["system"]; !system.is_string() || !system.String().empty()) {
    for (const Node& block : BlocksOf(system)) {
      request.blocks.push_back(ReadBlock(block, "prompt", "system", body, request));
    }
  }
  const std::vector<Node> messages = root.Required("messages").Items();
  if (messages.empty() || messages.size() > kMaxMessages) {
    root["messages"].Fail(absl::StrCat("between 1 and ", kMaxMessages, " messages are required"));
    return;
  }
  for (const Node& message : messages) {
    ReadMessage(message, &message == &messages.back(), body, request);
  }
  CheckRoles(root, request);
  CheckPairing(root, request);
  CheckBrowserResults(root, request);
  if (request.thinking == "enabled") CheckFinalTurnThinks(root, request);
}

}  // namespace steadyhand::stand_in::anthropic
