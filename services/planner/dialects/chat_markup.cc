#include "services/planner/dialects/chat_markup.h"

#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace steadyhand::planner::chat {
namespace {

// Removes everything up to and with `end` from `text`, and returns what came before it.
std::optional<absl::string_view> TakeUntil(absl::string_view& text, absl::string_view end) {
  const size_t at = text.find(end);
  if (at == absl::string_view::npos) return std::nullopt;
  const absl::string_view before = text.substr(0, at);
  text.remove_prefix(at + end.size());
  return before;
}

Json TypedValue(absl::string_view text, const Json& schema) {
  // One line break on each side belongs to the form. Any other space may be meant.
  text = absl::StripSuffix(absl::StripPrefix(text, "\n"), "\n");
  if (TextMember(schema, "type") == "string") return std::string(text);
  const absl::StatusOr<Json> wrapped = ParseObject(absl::StrCat(R"({"value":)", text, "}"));
  return wrapped.ok() && wrapped->size() == 1 ? wrapped->front() : Json(std::string(text));
}

WrittenCall ReadXmlCall(absl::string_view text, const Json& functions) {
  WrittenCall call{.name = std::string(TakeUntil(text, ">").value_or(""))};
  Json properties;
  for (const Json& function : functions) {
    if (function["name"] == call.name) properties = Member(function["parameters"], "properties");
  }
  Json arguments = Json::object();
  while (TakeUntil(text, "<parameter=")) {
    const std::string key(TakeUntil(text, ">").value_or(""));
    const std::optional<absl::string_view> value = TakeUntil(text, "</parameter>");
    if (!value) return {.name = call.name, .arguments = std::string(text)};
    arguments[key] = TypedValue(*value, Member(properties, key.c_str()));
  }
  call.arguments = arguments.dump();
  return call;
}

WrittenCall ReadCall(absl::string_view text, const Json& functions) {
  text = absl::StripAsciiWhitespace(text);
  if (absl::ConsumePrefix(&text, "<function=")) return ReadXmlCall(text, functions);
  const absl::StatusOr<Json> fields = ParseObject(text);
  // The model is then told what is wrong with what it wrote.
  if (!fields.ok()) return {.name = "computer_use", .arguments = std::string(text)};
  const Json& arguments = Member(*fields, "arguments");
  return {.name = TextMember(*fields, "name"),
          .arguments = arguments.is_string() ? arguments.get<std::string>() : arguments.dump()};
}

}  // namespace

Markup ReadMarkup(absl::string_view content, const Json& functions) {
  Markup markup;
  // Inside a call's text, the tag is only text.
  const size_t first_call = content.find("<tool_call>");
  const bool opens_thought =
      absl::StartsWith(absl::StripLeadingAsciiWhitespace(content), "<think>");
  if (opens_thought || content.find("</think>") < first_call) {
    const std::optional<absl::string_view> thought = TakeUntil(content, "</think>");
    markup.reasoning = std::string(absl::StripAsciiWhitespace(absl::StripPrefix(
        absl::StripLeadingAsciiWhitespace(thought.value_or(content)), "<think>")));
    if (!thought) content = "";
  }
  while (const std::optional<absl::string_view> before = TakeUntil(content, "<tool_call>")) {
    absl::StrAppend(&markup.text, *before);
    const std::optional<absl::string_view> call = TakeUntil(content, "</tool_call>");
    if (!call) {
      markup.cut_off = true;
      content = "";
      break;
    }
    markup.calls.push_back(ReadCall(*call, functions));
  }
  absl::StrAppend(&markup.text, content);
  absl::StripAsciiWhitespace(&markup.text);
  return markup;
}

}  // namespace steadyhand::planner::chat
