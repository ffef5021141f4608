#pragma once

#include <string>
#include <vector>

#include "services/lib/json/json.h"

// What a server without a parser for the model leaves in a reply's content.
namespace steadyhand::planner::chat {

struct WrittenCall {
  std::string id;
  std::string name;
  // JSON text, not always well-formed.
  std::string arguments;
};

struct Markup {
  std::string reasoning;
  std::string text;
  std::vector<WrittenCall> calls;
  // A call was opened and never closed.
  bool cut_off = false;
};

// Takes out `<think>` and Qwen's two forms of `<tool_call>`. The XML form has no types, so those
// come from the `parameters` of `functions`.
Markup ReadMarkup(absl::string_view content, const Json& functions);

// A server's parser of that form may leave numbers and lists as text. This parses each argument
// that is text where the schema names a single other type.
void RestoreTypes(WrittenCall& call, const Json& functions);

}  // namespace steadyhand::planner::chat
