#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "services/lib/config/document.h"

namespace steadyhand::config {

inline constexpr size_t kMaxValues = 200'000;

// Unlike the parser's own complaints, its message states the whole cause.
class Refusal : public YAML::ParserException {
 public:
  using YAML::ParserException::ParserException;
};

// Makes nodes of a parser's events. It refuses what is too large, and text that YAML would alter
// in silence, by throwing, as the parser that calls it does.
class TreeBuilder : public YAML::EventHandler {
 public:
  // `text` is what the parser reads.
  explicit TreeBuilder(absl::string_view text) : text_(text) {}

  std::shared_ptr<const Node> root() const { return root_; }
  // Of the node that was begun last.
  int line() const { return line_; }

  void OnDocumentStart(const YAML::Mark& mark) override;
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override;
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override;
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override;
  void OnMapEnd() override;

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

  Node& Open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor);
  void Close();
  void Attach(const Subtree& child, const YAML::Mark& mark);
  void CheckDepth(size_t below, const YAML::Mark& mark) const;

  absl::string_view text_;
  int documents_ = 0;
  int line_ = 1;
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  std::shared_ptr<const Node> root_ = std::make_shared<Node>();
};

}  // namespace steadyhand::config
