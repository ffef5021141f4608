#include "services/executor/browser/page/accessibility.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxNameBytes = 1000;
constexpr size_t kMaxMatches = 20;
// Of the browser's tree, whose walk recurses.
constexpr size_t kMaxLandmarks = 200'000;
constexpr int kMaxTreeLevels = 1000;

bool IsAmong(absl::string_view word, absl::string_view words) {
  return absl::StrContains(absl::StrCat(" ", words, " "), absl::StrCat(" ", word, " "));
}

std::string ValueOf(const Json& node, const char* key) {
  return AsText(Member(Member(node, key), "value"));
}

std::string RoleOf(const Json& node) {
  std::string role = absl::AsciiStrToLower(Abbreviate(ValueOf(node, "role"), 40));
  if (role == "statictext") return "text";
  if (role == "rootwebarea") return "document";
  if (role == "image") return "img";
  return role;
}

Landmark LandmarkOf(const Json& node, const Settings& settings) {
  const auto text = [&](const char* key) {
    return std::string(
        absl::StripAsciiWhitespace(settings.Line(ValueOf(node, key), kMaxNameBytes)));
  };
  Landmark landmark{.node = IntMember(node, "backendDOMNodeId"),
                    .role = RoleOf(node),
                    .name = text("name"),
                    .value = text("value")};
  landmark.interactive =
      IsAmong(landmark.role,
              "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio "
              "option radio searchbox slider spinbutton switch tab textbox treeitem");
  const bool is_document = landmark.role == "document";
  for (const Json& property : Member(node, "properties")) {
    const std::string name = TextMember(property, "name");
    const std::string value = ValueOf(property, "value");
    if (name == "focusable" && value == "true" && !is_document) landmark.interactive = true;
    if (name == "url" && landmark.role == "link") {
      absl::StrAppend(&landmark.states, " href=", settings.Quoted(value));
    } else if (name == "level" && landmark.role == "heading") {
      absl::StrAppend(&landmark.states, " level=", settings.Line(value, 10));
    } else if (name == "expanded" && value == "false") {
      landmark.states += " collapsed";
    } else if (value != "false" && !is_document &&
               IsAmong(name,
                       "checked disabled expanded focused invalid modal pressed readonly required "
                       "selected")) {
      absl::StrAppend(&landmark.states, " ", name, value == "mixed" ? "=mixed" : "");
    }
  }
  return landmark;
}

class TreeReader {
 public:
  TreeReader(std::vector<DocumentPtr> documents, const Settings& settings)
      : documents_(std::move(documents)), settings_(settings) {}

  // Starts at the node `root`, or for 0 at the top.
  absl::Status Read(const DocumentPtr& document, int root, int depth) {
    ASSIGN_OR_RETURN(const Json answer,
                     document->page().Call(document->session(), "Accessibility.getFullAXTree",
                                           {{"frameId", document->frame()}}));
    const Json& nodes = Member(answer, "nodes");
    Tree tree{document};
    for (const Json& node : nodes) {
      tree.unvisited[TextMember(node, "nodeId")] = &node;
      if (FlagMember(node, "ignored")) continue;
      tree.ids[IntMember(node, "backendDOMNodeId")] = TextMember(node, "nodeId");
    }
    if (root == 0) {
      return VisitOnce(tree, TextMember(FirstItem(nodes), "nodeId"), {.depth = depth});
    }
    if (tree.ids.contains(root)) return VisitOnce(tree, tree.ids[root], {});
    ASSIGN_OR_RETURN(
        const Json described,
        document->page().Call(document->session(), "DOM.describeNode",
                              {{"backendNodeId", root}, {"depth", -1}, {"pierce", true}}));
    return VisitWithin(tree, Member(described, "node"));
  }

  std::vector<Landmark> Take() { return std::move(landmarks_); }

 private:
  struct Tree {
    DocumentPtr document;
    std::map<std::string, const Json*> unvisited;
    // Of the nodes that are not ignored, by their nodes in the DOM.
    std::map<int, std::string> ids;
  };
  struct Position {
    int depth = 0;
    // Of the landmark around it.
    std::string name;
  };

  // The tree leaves out elements that only group others, so the DOM must say what is within one.
  absl::Status VisitWithin(Tree& tree, const Json& dom_node) {
    const auto id = tree.ids.find(IntMember(dom_node, "backendNodeId"));
    if (id != tree.ids.end()) return VisitOnce(tree, id->second, {});
    for (const char* kind : {"shadowRoots", "children"}) {
      for (const Json& child : Member(dom_node, kind)) RETURN_IF_ERROR(VisitWithin(tree, child));
    }
    return absl::OkStatus();
  }

  absl::Status VisitOnce(Tree& tree, const std::string& id, const Position& position) {
    const auto entry = tree.unvisited.extract(id);
    return entry ? Visit(tree, *entry.mapped(), position) : absl::OkStatus();
  }

  absl::Status Visit(Tree& tree, const Json& node, Position position) {
    if (levels_ == kMaxTreeLevels) return absl::OkStatus();
    if (landmarks_.size() == kMaxLandmarks) {
      return absl::ResourceExhaustedError(
          absl::StrCat("The page has more than ", kMaxLandmarks, " elements. Read a part of it."));
    }
    ++levels_;
    const absl::Cleanup leave = [this] { --levels_; };
    Landmark landmark = LandmarkOf(node, settings_);
    if (IsAmong(landmark.role, "inlinetextbox linebreak listmarker")) return absl::OkStatus();
    const bool says_nothing =
        landmark.role == "text"
            ? absl::StrContains(position.name, landmark.name)
            : landmark.name.empty() && !landmark.interactive &&
                  IsAmong(
                      landmark.role,
                      "generic none paragraph labeltext menulistpopup rowgroup strong emphasis");
    const bool listed = !FlagMember(node, "ignored") && !says_nothing && landmark.node != 0;
    const int own_node = landmark.node;
    // Within a field is only its value again, in pieces in which no secret would be recognised.
    const bool is_leaf = listed && IsAmong(landmark.role, "textbox searchbox spinbutton text");
    if (listed) {
      landmark.document = tree.document;
      landmark.depth = position.depth++;
      position.name = landmark.role == "document" ? "" : landmark.name;
      landmarks_.push_back(std::move(landmark));
    }
    if (is_leaf) return absl::OkStatus();
    for (const Json& child : Member(node, "childIds")) {
      RETURN_IF_ERROR(VisitOnce(tree, AsText(child), position));
    }
    for (const DocumentPtr& inner : documents_) {
      const DocumentPtr& outer = inner->owner().document;
      if (inner->owner_node() != own_node || outer == nullptr ||
          outer->frame() != tree.document->frame())
        continue;
      RETURN_IF_ERROR(Read(inner, 0, position.depth));
    }
    return absl::OkStatus();
  }

  std::vector<DocumentPtr> documents_;
  const Settings& settings_;
  std::vector<Landmark> landmarks_;
  // Of the present recursion, through all frames.
  int levels_ = 0;
};

// The role, and what people call it.
std::string WordsForRole(const std::string& role) {
  if (IsAmong(role, "textbox searchbox spinbutton")) return role + " field input box bar";
  if (IsAmong(role, "combobox listbox")) return role + " dropdown select list menu field";
  if (role == "img") return "img image picture icon logo";
  return role == "heading" ? "heading title" : role;
}

int Score(const Landmark& landmark, const std::vector<std::string>& words) {
  const std::string text = absl::AsciiStrToLower(absl::StrCat(landmark.name, " ", landmark.value));
  const std::string role = WordsForRole(landmark.role);
  int score = 0;
  for (const std::string& word : words) {
    if (IsAmong(word, text)) {
      score += 30;
    } else if (absl::StrContains(text, word)) {
      score += 20;
    } else if (IsAmong(word, role) || role.starts_with(word)) {
      score += 15;
    }
  }
  if (score == 0) return 0;
  return score + (landmark.interactive ? 5 : 0) + (text.size() < 40 ? 2 : 0);
}

}  // namespace

std::string Landmark::Line(Refs& refs) const {
  return absl::StrCat(role, name.empty() ? "" : " " + Quote(name), " [", refs.Name(*document, node),
                      "]", value.empty() ? "" : " value=" + Quote(value), states);
}

absl::StatusOr<std::vector<Landmark>> ReadLandmarks(Page& page, const Element* root) {
  ASSIGN_OR_RETURN(const std::vector<DocumentPtr> documents, Document::All(page));
  TreeReader reader(documents, page.settings());
  ASSIGN_OR_RETURN(const int node, root == nullptr ? absl::StatusOr<int>(0) : root->Node());
  RETURN_IF_ERROR(reader.Read(root == nullptr ? documents.front() : root->document, node, 0));
  return reader.Take();
}

std::vector<Landmark> BestMatches(const std::vector<Landmark>& landmarks, absl::string_view query) {
  std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(query), absl::ByAnyChar(" \t\n,\"'"), absl::SkipEmpty());
  if (words.size() > 1) {
    std::erase_if(words,
                  [](const std::string& word) { return IsAmong(word, "a an the of for to in"); });
  }
  std::multimap<int, const Landmark*, std::greater<>> ranked;
  for (const Landmark& landmark : landmarks) {
    if (landmark.role == "document") continue;
    if (const int score = Score(landmark, words)) ranked.emplace(score, &landmark);
  }
  std::vector<Landmark> best;
  for (const auto& [score, landmark] : ranked) {
    if (best.size() < kMaxMatches) best.push_back(*landmark);
  }
  return best;
}

}  // namespace steadyhand::executor::browser
