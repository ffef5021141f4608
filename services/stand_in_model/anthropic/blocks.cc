#include "services/lib/base/text.h"
#include "services/stand_in_model/anthropic/readers.h"

namespace steadyhand::stand_in::anthropic {
namespace {

// What a call or a result costs beyond its content.
constexpr int kFramingTokens = 10;

void AddText(absl::string_view text, Block& block) {
  absl::StrAppend(&block.text, block.text.empty() ? "" : "\n", text);
  block.tokens += TextTokens(text);
}

void ReadText(const Node& node, const Request& request, Block& block) {
  const absl::string_view text = (node.is_string() ? node : node.Required("text")).String();
  if (text.empty()) node.Fail("text content blocks must be non-empty");
  AddText(text, block);
  if (node.is_string()) return;
  node.AllowOnly({"type", "text", "citations", "cache_control"});
  if (request.current_version && block.role == "user" && !node["citations"].Items().empty()) {
    node["citations"].Fail("citations are not allowed on text in a user message");
  }
}

void ReadCall(const Node& node, Block& block) {
  node.AllowOnly({"type", "id", "name", "input", "toolset_name", "caller", "cache_control"});
  block.call_id = node.Required("id").String();
  block.toolset = node["toolset_name"].String();
  block.action = node.Required("name").String();
  const Node input = node.Required("input");
  if (!input.is_object()) input.Fail("Input should be a valid dictionary");
  if (block.action == "computer" && input["action"].is_string()) {
    block.action = input["action"].String();
  }
  block.input = input.Dump();
  block.tokens = kFramingTokens + TextTokens(block.input);
}

void ReadResultPart(const Node& part, const ElidedBody& body, const Request& request,
                    Block& block) {
  const absl::string_view type = part.Required("type").String();
  if (part["cache_control"].present()) {
    part.Fail("cache_control may not be specified within `tool_result.content`.");
  }
  ++block.parts;
  if (block.is_error && type != "text") {
    part.Fail("all content must be type `text` if `is_error` is true");
  }
  if (type == "text") {
    ReadText(part, request, block);
  } else if (type == "image") {
    ReadImage(part, body, request, block);
  } else if (type == "browser_state") {
    AddText(ReadBrowserState(part, block), block);
  } else {
    if (!block.toolset.empty()) part["type"].OneOf({"text", "image"});
    block.tokens += TextTokens(part.Dump());
  }
}

void ReadResult(const Node& node, const ElidedBody& body, const Request& request, Block& block) {
  node.AllowOnly({"type", "tool_use_id", "toolset_name", "content", "is_error", "cache_control"});
  block.call_id = node.Required("tool_use_id").String();
  block.toolset = node["toolset_name"].String();
  block.tokens = kFramingTokens;
  block.is_error = node["is_error"].Bool();
  if (const Node content = node["content"]; content.is_string()) {
    AddText(content.String(), block);
  } else {
    for (const Node& part : content.Items()) ReadResultPart(part, body, request, block);
  }
  if (block.is_error && block.text.empty())
    node.Fail("content cannot be empty if `is_error` is true");
}

void ReadThinking(const Node& node, Block& block) {
  if (block.type == "thinking") {
    node.AllowOnly({"type", "thinking", "signature"});
    AddText(node.Required("thinking").String(), block);
    block.signature = node.Required("signature").String();
  } else {
    node.AllowOnly({"type", "data"});
    node.Required("data").String();
  }
}

void ReadSummary(const Node& node, Block& block) {
  node.AllowOnly({"type", "content", "signature", "cache_control"});
  AddText(node.Required("content").String(), block);
  block.signature = node.Required("signature").String();
  if (block.signature.empty()) node.Fail("Invalid `signature` in `compaction` block.");
}

bool FitsRole(const Block& block, const Request& request) {
  if (block.role == "prompt") return block.type == "text";
  if (block.IsThinking() || block.type == "tool_use") return block.role == "assistant";
  if (block.type == "tool_result" || block.type == "image") return block.role == "user";
  if (block.type == "document") return block.role != "assistant" || !request.current_version;
  // A reply may hold blocks of new types, which clients must send back.
  return block.role == "assistant" ||
         IsAnyOf(block.type, {"text", "search_result", "container_upload", "compaction"});
}

}  // namespace

Block ReadBlock(const Node& node, absl::string_view role, const std::string& path,
                const ElidedBody& body, const Request& request) {
  Block block{.role = role, .type = "text", .path = path};
  if (node.is_string()) {
    block.canonical = absl::StrCat(R"({"text":)", Quote(node.String()), R"(,"type":"text"})");
  } else {
    block.type = node.Required("type").String();
    block.canonical = node.Canonical("cache_control");
    block.cache_ttl = ReadCacheMarker(node["cache_control"]);
  }
  if (!FitsRole(block, request)) {
    node.Fail(absl::StrCat("`", block.type, "` blocks are not allowed here"));
  } else if (block.type == "text") {
    ReadText(node, request, block);
  } else if (block.type == "image") {
    ReadImage(node, body, request, block);
  } else if (block.type == "tool_use") {
    ReadCall(node, block);
  } else if (block.type == "tool_result") {
    ReadResult(node, body, request, block);
  } else if (block.IsThinking()) {
    ReadThinking(node, block);
  } else if (block.type == "compaction" &&
             (node["signature"].present() || !request.betas.contains("compact-2026-01-12"))) {
    ReadSummary(node, block);
  } else {
    block.tokens = TextTokens(block.canonical);
  }
  return block;
}

}  // namespace steadyhand::stand_in::anthropic
