#include "services/lib/config/document.h"

#include <algorithm>
#include <sstream>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/config/tree_builder.h"

namespace steadyhand::config {
namespace {

// Within brackets, yaml-cpp holds back every token before it reports the first. Each token starts
// with one of these characters, or follows one.
absl::Status CheckPunctuation(absl::string_view text) {
  constexpr size_t kMaxPunctuation = 3 * kMaxValues;
  constexpr absl::string_view kPunctuation = R"([]{},:?&*!#"')";
  size_t count = 0;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (absl::StrContains(kPunctuation, text[offset]) && ++count > kMaxPunctuation) {
      return ErrorAtLine(LineNumberAt(text, offset),
                         absl::StrCat("too large. A file may hold ", kMaxPunctuation,
                                      " of the characters ", kPunctuation));
    }
  }
  return absl::OkStatus();
}

// Valid JSON is YAML, except for its tabs and its escaped surrogate pairs. Lines stay in place.
std::string JsonToYaml(absl::string_view json) {
  constexpr size_t kPairLength = 12;
  std::string yaml;
  while (!json.empty()) {
    size_t length = json.front() == '\\' ? 2 : 1;
    if (absl::StartsWith(json, "\\u") && (json[2] == 'd' || json[2] == 'D') && json[3] >= '8') {
      length = kPairLength;
      yaml += nlohmann::json::parse(absl::StrCat("\"", json.substr(0, length), "\""))
                  .get<std::string>();
    } else {
      absl::StrAppend(&yaml, json.front() == '\t' ? " " : json.substr(0, length));
    }
    json.remove_prefix(length);
  }
  return yaml;
}

// The text in the form that yaml-cpp reads rightly, with its lines in place.
absl::StatusOr<std::string> PrepareForParser(absl::string_view bytes) {
  ASSIGN_OR_RETURN(std::string text, DecodeText({bytes.data(), bytes.size()}));
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
  // It would take this for the end of the file.
  if (const size_t offset = text.find('\x04'); offset != std::string::npos) {
    return ErrorAtLine(LineNumberAt(text, offset), "the control character U+0004 is not allowed");
  }
  RETURN_IF_ERROR(CheckPunctuation(text));
  if (nlohmann::json::accept(text)) return JsonToYaml(text);
  // It lets a quote stay open if the file ends in a line break, but not if it ends in a comment.
  absl::StrAppend(&text, text.ends_with('\n') ? "" : "\n", "#");
  return text;
}

absl::string_view LineOf(absl::string_view text, int number) {
  for (int skipped = 1; skipped < number; ++skipped) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

// The parser's words are terse, and the cause is often invisible.
std::string Explain(absl::string_view complaint, absl::string_view text, int number) {
  namespace words = YAML::ErrorMsg;
  const absl::string_view line = LineOf(text, number);
  if (absl::StrContains(line.substr(0, line.find_first_not_of(" \t")), '\t')) {
    return ". YAML is indented with spaces, not tabs";
  }
  if (absl::StrContains(line, "“") || absl::StrContains(line, "‘")) {
    return R"(. Only " and ' quote, and curly quotes do not)";
  }
  if (absl::StartsWith(line, "```")) return ". Remove the lines of Markdown's ```";
  // The parser notices these a line late.
  for (const absl::string_view near : {line, LineOf(text, number - 1)}) {
    if (absl::StrContains(near, "\u00A0")) return ". A no-break space is no space to YAML";
    if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(near), "//")) {
      return R"(. A comment starts with "#", not with "//")";
    }
  }
  if (absl::StartsWith(words::INVALID_ESCAPE, complaint) || complaint == words::INVALID_HEX) {
    return R"(. In double quotes, write a backslash as \\)";
  }
  if (complaint == words::MAP_VALUE || complaint == words::END_OF_MAP) {
    return R"(. Check the indentation, and quote the whole of a text that holds ": " or a quote)";
  }
  if (absl::StartsWith(words::UNKNOWN_ANCHOR, complaint))
    return R"(. Quote text that starts with "*")";
  return "";
}

int LineNumberOf(const YAML::Exception& error, absl::string_view text) {
  return std::clamp(error.mark.line + 1, 1, LineNumberAt(text, text.size() - 2));
}

absl::Status SyntaxError(absl::string_view text, const YAML::Exception& error, int last_node_line) {
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    return ErrorAtLine(last_node_line, "a quote that opens on this line or later is never closed");
  }
  const int number = LineNumberOf(error, text);
  // What follows a colon is from the file.
  const std::string complaint = error.msg.substr(0, error.msg.find(": "));
  return ErrorAtLine(number, complaint + Explain(complaint, text, number));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Node>> ParseDocument(absl::string_view bytes) {
  ASSIGN_OR_RETURN(const std::string text, PrepareForParser(bytes));
  std::istringstream stream(text);
  TreeBuilder builder(text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const Refusal& refusal) {
    return ErrorAtLine(LineNumberOf(refusal, text), refusal.msg);
  } catch (const YAML::Exception& error) {
    return SyntaxError(text, error, builder.line());
  }
  return builder.root();
}

}  // namespace steadyhand::config
