#include "services/lib/config/tree_builder.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/text.h"

namespace steadyhand::config {
namespace {

using Nodes = std::vector<std::shared_ptr<const Node>>;

constexpr size_t kMaxDepth = 64;
constexpr size_t kMaxExpandedBytes = size_t{16} << 20;

// yaml-cpp writes the escapes \_ and \N as Latin-1. All else is as valid as the file was.
std::string MendEscapes(absl::string_view value) {
  std::string text;
  text.reserve(value.size());
  while (!value.empty()) {
    const char* start = value.data();
    if (!ConsumeCodePoint(value)) text += '\xC2';
    text.append(start, value.data());
  }
  return text;
}

// To YAML, "!urgent call" is "call".
void CheckTag(const YAML::Mark& mark, const std::string& tag) {
  if (tag == "?" || tag == "!" || tag.starts_with("tag:yaml.org,2002:")) return;
  throw Refusal(mark, R"("!" starts a tag, and none is known. Quote the text)");
}

// Word processors and web pages put these in place of quotes and spaces, which to YAML they are
// not.
void CheckTypography(const YAML::Mark& mark, absl::string_view plain) {
  for (const char* quote : {"“", "”", "„", "‘", "’"}) {
    if (!absl::StartsWith(plain, quote)) continue;
    throw Refusal(
        mark, R"(a curly quote does not quote. Use " or ' in its place, or around the whole text)");
  }
  if (absl::StartsWith(plain, "\u00A0") || absl::StartsWith(plain, "-\u00A0") ||
      absl::StrContains(plain, ":\u00A0")) {
    throw Refusal(mark, "a no-break space is no space to YAML. Use a plain one, or quote the text");
  }
}

// What follows a plain scalar with which `source` starts. Its lines were folded, so spaces differ.
absl::string_view TextAfter(absl::string_view source, absl::string_view plain) {
  for (const char c : plain) {
    if (absl::ascii_isspace(c)) continue;
    source = absl::StripLeadingAsciiWhitespace(source);
    if (source.empty() || source.front() != c) return "";
    source.remove_prefix(1);
  }
  return source;
}

// To YAML, "invoice #42" is "invoice", and "#42" after a key is nothing.
bool MayBeCut(const YAML::Mark& mark, absl::string_view source, absl::string_view plain) {
  absl::string_view rest = TextAfter(source, plain);
  const bool is_key = absl::ConsumePrefix(&rest, ":");
  if (!absl::ConsumePrefix(&rest, " #") || rest.empty() || absl::ascii_isspace(rest.front())) {
    return false;
  }
  if (absl::ascii_isdigit(rest.front()) || (!is_key && absl::StrContains(plain, ' '))) {
    throw Refusal(mark,
                  R"("#" starts a comment. Quote the text, or write "# " if a comment is meant)");
  }
  return true;
}

// Replaces each `<<` with the members of its maps, but for keys that are there already.
void MergeMembers(const YAML::Mark& mark, Nodes& members) {
  Nodes own;
  Nodes sources;
  for (size_t i = 0; i < members.size(); i += 2) {
    const std::shared_ptr<const Node>& value = members[i + 1];
    if (!members[i]->plain || members[i]->text != "<<") {
      own.insert(own.end(), {members[i], value});
    } else if (value->kind == Node::Kind::kList) {
      sources.insert(sources.end(), value->children.begin(), value->children.end());
    } else {
      sources.push_back(value);
    }
  }
  std::set<absl::string_view> keys;
  for (size_t i = 0; i < own.size() && !sources.empty(); i += 2) keys.insert(own[i]->text);
  for (const std::shared_ptr<const Node>& source : sources) {
    if (source->kind != Node::Kind::kMap) {
      throw Refusal(mark, R"("<<" takes keys with values, or a list of such)");
    }
    const Nodes& merged = source->children;
    for (size_t i = 0; i < merged.size(); i += 2) {
      if (keys.insert(merged[i]->text).second) own.insert(own.end(), {merged[i], merged[i + 1]});
    }
  }
  members = std::move(own);
}

}  // namespace

void TreeBuilder::OnDocumentStart(const YAML::Mark& mark) {
  if (++documents_ > 2) throw YAML::ParserException(mark, "unexpected text after the document");
}

void TreeBuilder::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
  Open(Node::Kind::kNull, mark, anchor);
  Close();
}

void TreeBuilder::OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                           const std::string& value) {
  const absl::string_view source = absl::ClippedSubstr(text_, mark.pos);
  // The parser gives quoted text the same tag as a bare "!".
  CheckTag(mark, absl::StartsWith(source, "! ") ? "! " : tag);
  Node& node = Open(Node::Kind::kScalar, mark, anchor);
  node.text = MendEscapes(value);
  node.plain = tag == "?";
  if (node.plain) {
    CheckTypography(mark, value);
    node.may_be_cut = anchor != YAML::NullAnchor || MayBeCut(mark, source, value);
  }
  open_.back().bytes = value.size();
  Close();
}

void TreeBuilder::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) throw Refusal(mark, "an alias contains itself");
  Attach(found->second, mark);
}

void TreeBuilder::OnSequenceStart(const YAML::Mark& mark, const std::string& tag,
                                  YAML::anchor_t anchor, YAML::EmitterStyle::value /*style*/) {
  CheckTag(mark, tag);
  Open(Node::Kind::kList, mark, anchor);
}

void TreeBuilder::OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                             YAML::EmitterStyle::value /*style*/) {
  CheckTag(mark, tag);
  Open(Node::Kind::kMap, mark, anchor);
}

void TreeBuilder::OnMapEnd() {
  MergeMembers(open_.back().mark, open_.back().node->children);
  Close();
}

Node& TreeBuilder::Open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
  if (documents_ > 1 && kind != Node::Kind::kNull) {
    // It may be stray text after JSON, for which the parser's complaints get a hint.
    throw YAML::ParserException(mark, "a second document starts here, but a file holds one");
  }
  line_ = mark.line + 1;
  open_.push_back({std::make_shared<Node>(Node{kind, line_}), mark, anchor});
  CheckDepth(0, mark);
  return *open_.back().node;
}

void TreeBuilder::Close() {
  const Subtree done = std::move(open_.back());
  open_.pop_back();
  if (done.anchor != YAML::NullAnchor) anchors_[done.anchor] = done;
  Attach(done, done.mark);
}

void TreeBuilder::Attach(const Subtree& child, const YAML::Mark& mark) {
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
  // All that is open counts, or each level could hold the limit.
  size_t values = 0;
  size_t bytes = 0;
  for (const Subtree& level : open_) {
    values += level.values;
    bytes += level.bytes;
  }
  if (values > kMaxValues || bytes > kMaxExpandedBytes) {
    throw Refusal(mark,
                  absl::StrCat("too large. With its aliases expanded, a file may hold ", kMaxValues,
                               " values and ", kMaxExpandedBytes >> 20, " MiB of text"));
  }
}

void TreeBuilder::CheckDepth(size_t below, const YAML::Mark& mark) const {
  if (open_.size() + below <= kMaxDepth) return;
  throw Refusal(mark, absl::StrCat("nested more than ", kMaxDepth, " deep"));
}

}  // namespace steadyhand::config
