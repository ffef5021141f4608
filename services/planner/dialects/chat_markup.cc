#include "services/planner/dialects/chat_markup.h"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace steadyhand::planner::chat {
namespace {

constexpr size_t kMaxParameters = 1000;

// Removes everything up to and with `end` from `text`, and returns what came before it.
std::optional<absl::string_view> TakeUntil(absl::string_view& text, absl::string_view end) {
  const size_t at = text.find(end);
  if (at == absl::string_view::npos) return std::nullopt;
  const absl::string_view before = text.substr(0, at);
  text.remove_prefix(at + end.size());
  return before;
}

// Whether `schema`, which is part of `root`, names the type among those that it allows.
bool Allows(const Json& schema, const Json& root, Json::value_t type, int& looks_left) {
  if (--looks_left < 0) return false;
  const Json name = type == Json::value_t::string ? "string" : "null";
  const auto any_of = [&](const char* key, const auto& test) {
    // A single value is read as a list of one.
    return std::any_of(Member(schema, key).begin(), Member(schema, key).end(), test);
  };
  const auto has_type = [&](const Json& value) { return value.type() == type; };
  const auto allows = [&](const Json& other) { return Allows(other, root, type, looks_left); };
  const Json* target = &root;
  const std::string reference = TextMember(schema, "$ref");
  for (const absl::string_view key : absl::StrSplit(absl::StripPrefix(reference, "#/"), '/')) {
    target = &Member(*target, std::string(key).c_str());
  }
  return any_of("type", [&](const Json& value) { return value == name; }) ||
         any_of("enum", has_type) || any_of("const", has_type) || any_of("anyOf", allows) ||
         any_of("oneOf", allows) || any_of("allOf", allows) ||
         (target->is_object() && allows(*target));
}

// Null for an unknown function.
const Json& SchemaOf(const std::string& name, const Json& functions) {
  static const Json kUnknown;
  for (const Json& function : functions) {
    if (TextMember(function, "name") == name) return Member(function, "parameters");
  }
  return kUnknown;
}

// The text itself, if it is no JSON.
Json ParsedValue(absl::string_view text) {
  const absl::StatusOr<Json> wrapped = ParseObject(absl::StrCat(R"({"value":)", text, "}"));
  return wrapped.ok() && wrapped->size() == 1 ? wrapped->front() : Json(std::string(text));
}

Json TypedValue(absl::string_view text, const Json& schema, const Json& root) {
  // One line break on each side belongs to the form. Any other space may be meant.
  text = absl::StripSuffix(absl::StripPrefix(text, "\n"), "\n");
  // References can go round in a circle.
  int looks_left = 200;
  if (text == "null" && Allows(schema, root, Json::value_t::null, looks_left)) return nullptr;
  if (Allows(schema, root, Json::value_t::string, looks_left)) return std::string(text);
  return ParsedValue(text);
}

// Nothing escapes the closing tag inside a value, so only what follows tells it from the real one.
std::optional<absl::string_view> TakeValue(absl::string_view& text) {
  constexpr absl::string_view kEnd = "</parameter>";
  const absl::string_view start = text;
  while (TakeUntil(text, kEnd)) {
    const absl::string_view next = absl::StripLeadingAsciiWhitespace(text);
    if (next.empty() || absl::StartsWith(next, "<parameter=") || next == "</function>") {
      return start.substr(0, start.size() - text.size() - kEnd.size());
    }
  }
  return std::nullopt;
}

WrittenCall ReadXmlCall(absl::string_view text, const Json& functions) {
  WrittenCall call{.name = std::string(TakeUntil(text, ">").value_or(""))};
  const Json& root = SchemaOf(call.name, functions);
  Json arguments = Json::object();
  while (TakeUntil(text, "<parameter=")) {
    const std::string key(TakeUntil(text, ">").value_or(""));
    const std::optional<absl::string_view> value = TakeValue(text);
    if (!value || arguments.size() == kMaxParameters) {
      return {.name = call.name, .arguments = "<parameter=" + key + ">"};
    }
    arguments[key] = TypedValue(*value, Member(Member(root, "properties"), key.c_str()), root);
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

void RestoreTypes(WrittenCall& call, const Json& functions) {
  absl::StatusOr<Json> arguments = ParseObject(call.arguments);
  if (!arguments.ok()) return;
  const Json& properties = Member(SchemaOf(call.name, functions), "properties");
  bool changed = false;
  for (auto argument = arguments->begin(); argument != arguments->end(); ++argument) {
    const std::string type = TextMember(Member(properties, argument.key().c_str()), "type");
    if (!argument->is_string() || type.empty() || type == "string") continue;
    *argument = ParsedValue(argument->get<std::string>());
    changed = true;
  }
  if (changed) call.arguments = arguments->dump();
}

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
