#include "services/lib/config/document.h"

#include <iconv.h>

#include <algorithm>
#include <map>
#include <sstream>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::config {
namespace {

constexpr size_t kMaxDepth = 64;
constexpr size_t kMaxValues = 200'000;
constexpr size_t kMaxExpandedBytes = size_t{16} << 20;

int LineAt(absl::string_view text, size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

absl::StatusOr<std::string> FromUtf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return ErrorAt(1, "this system cannot read UTF-16. Save the file as UTF-8");
  }
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0) return ErrorAt(LineAt(text, text.size()), "not valid UTF-16");
  return text;
}

// Valid UTF-8 without a byte order mark, whose lines end in "\n".
absl::StatusOr<std::string> Decode(absl::string_view bytes) {
  std::string text(absl::StripPrefix(bytes, "\xEF\xBB\xBF"));
  if (absl::StartsWith(bytes, "\xFF\xFE") || absl::StartsWith(bytes, "\xFE\xFF")) {
    ASSIGN_OR_RETURN(text, FromUtf16(std::string(bytes)));
  }
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
  for (absl::string_view rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    const std::optional<char32_t> character = ConsumeCodePoint(rest);
    // yaml-cpp would take U+0004 for the end of the file.
    if (!character || *character == 0 || *character == 4) {
      return ErrorAt(LineAt(text, offset), "not valid UTF-8 text. Save the file as UTF-8");
    }
  }
  return text;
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

// Throws YAML::ParserException, as the parser that calls it does.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(absl::string_view text) : text_(text) {}

  std::shared_ptr<const Node> root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++documents_ > 2) throw YAML::ParserException(mark, "unexpected text after the document");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Open(Node::Kind::kNull, mark, anchor);
    Close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    CheckNotCutShort(mark, value);
    Open(Node::Kind::kScalar, mark, anchor);
    open_.back().node->text = value;
    open_.back().bytes = value.size();
    Close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::ParserException(mark, "an alias contains itself");
    Attach(found->second, mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Node::Kind::kList, mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Node::Kind::kMap, mark, anchor);
  }
  void OnMapEnd() override { Close(); }

 private:
  // A node, measured as if its aliases were expanded.
  struct Subtree {
    std::shared_ptr<Node> node;
    YAML::Mark mark;
    YAML::anchor_t anchor = YAML::NullAnchor;
    size_t values = 1;
    size_t bytes = 0;
    size_t depth = 1;
  };

  void Open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (documents_ > 1 && kind != Node::Kind::kNull) {
      throw YAML::ParserException(mark, "a second document starts here, but a file holds one");
    }
    open_.push_back({std::make_shared<Node>(Node{kind, mark.line + 1}), mark, anchor});
    CheckDepth(0, mark);
  }

  void Close() {
    const Subtree done = std::move(open_.back());
    open_.pop_back();
    if (done.anchor != YAML::NullAnchor) anchors_[done.anchor] = done;
    Attach(done, done.mark);
  }

  void Attach(const Subtree& child, const YAML::Mark& mark) {
    if (open_.empty()) {
      if (documents_ == 1) root_ = child.node;
      return;
    }
    CheckDepth(child.depth, mark);
    Subtree& parent = open_.back();
    parent.node->children.push_back(child.node);
    parent.values += child.values;
    parent.bytes += child.bytes;
    parent.depth = std::max(parent.depth, child.depth + 1);
    if (parent.values > kMaxValues || parent.bytes > kMaxExpandedBytes) {
      throw YAML::ParserException(
          mark, absl::StrCat("too large: with its aliases expanded, a file may hold ", kMaxValues,
                             " values and ", kMaxExpandedBytes >> 20, " MiB of text"));
    }
  }

  // To YAML, "invoice #42" is "invoice".
  void CheckNotCutShort(const YAML::Mark& mark, const std::string& value) const {
    absl::string_view rest = absl::ClippedSubstr(text_, mark.pos);
    if (absl::ConsumePrefix(&rest, value) && absl::ConsumePrefix(&rest, " #") && !rest.empty() &&
        absl::ascii_isdigit(rest.front())) {
      throw YAML::ParserException(
          mark, "\"#\" starts a comment. Quote the text, or put a space after the \"#\"");
    }
  }

  void CheckDepth(size_t below, const YAML::Mark& mark) const {
    if (open_.size() + below <= kMaxDepth) return;
    throw YAML::ParserException(mark, absl::StrCat("nested more than ", kMaxDepth, " deep"));
  }

  absl::string_view text_;
  int documents_ = 0;
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  std::shared_ptr<const Node> root_ = std::make_shared<Node>();
};

// yaml-cpp holds back every token of a run of open brackets before it reports the first.
absl::Status CheckBrackets(absl::string_view text) {
  constexpr size_t kMaxBrackets = 2 * kMaxValues;
  size_t count = 0;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (absl::StrContains("[{,", text[offset]) && ++count > kMaxBrackets) {
      return ErrorAt(LineAt(text, offset),
                     absl::StrCat("too large: over ", kMaxBrackets, " brackets and commas"));
    }
  }
  return absl::OkStatus();
}

// The parser's words are terse, and the cause is often invisible, so this shows the line too.
absl::Status SyntaxError(absl::string_view text, const YAML::Exception& error) {
  const int number = std::max(error.mark.line, 0) + 1;
  for (int skipped = 1; skipped < number; ++skipped) text.remove_prefix(text.find('\n') + 1);
  const absl::string_view line = text.substr(0, text.find('\n'));
  const absl::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  return ErrorAt(number, absl::StrCat(ToValidUtf8(error.msg), ", at ", Quote(Abbreviate(line, 60)),
                                      absl::StrContains(indent, '\t')
                                          ? ". YAML is indented with spaces, not tabs"
                                          : ""));
}

}  // namespace

absl::Status ErrorAt(int line, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(line, ": ", cause));
}

absl::StatusOr<std::shared_ptr<const Node>> ParseDocument(absl::string_view bytes) {
  ASSIGN_OR_RETURN(std::string text, Decode(bytes));
  RETURN_IF_ERROR(CheckBrackets(text));
  if (nlohmann::json::accept(text)) text = JsonToYaml(text);
  std::istringstream stream(text);
  TreeBuilder builder(text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    return SyntaxError(text, error);
  }
  return builder.root();
}

}  // namespace steadyhand::config
