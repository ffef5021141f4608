#include <set>

#include <absl/strings/match.h>

#include "services/lib/base/text.h"
#include "services/stand_in_model/anthropic/readers.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr size_t kMaxTabs = 100;
constexpr size_t kMaxStateChanges = 200;
constexpr int kMaxStateCharacters = 4096;
constexpr absl::string_view kBrowserHalt = "Not executed: an earlier action in this turn failed.";

using Ids = std::set<absl::string_view>;

absl::string_view ReadStateText(const Node& node) {
  int characters = 0;
  for (absl::string_view rest = node.String(); !rest.empty(); ++characters) {
    const char32_t c = ConsumeCodePoint(rest).value_or(0);
    if (c < 0x20 || (c >= 0x7f && c < 0xa0)) node.Fail("String should have no control characters");
  }
  if (characters > kMaxStateCharacters) node.Fail("String should have at most 4096 characters");
  return node.String();
}

absl::string_view ReadNewId(const Node& node, Ids& seen) {
  const absl::string_view id = ReadStateText(node);
  if (id.empty()) node.Fail("String should have at least 1 character");
  if (!seen.insert(id).second) node.Fail(absl::StrCat("'", id, "' is listed twice"));
  return id;
}

Ids ReadTabs(const Node& list, std::string& text) {
  const std::vector<Node> tabs = list.Items();
  if (tabs.size() > kMaxTabs) list.Fail("List should have at most 100 items");
  Ids ids;
  int active = 0;
  for (const Node& tab : tabs) {
    tab.AllowOnly({"tab_id", "title", "url", "active"});
    active += static_cast<int>(tab["active"].Bool());
    absl::StrAppend(&text, "\ntab ", ReadNewId(tab.Required("tab_id"), ids), " ",
                    Quote(ReadStateText(tab.Required("title"))), " ",
                    ReadStateText(tab.Required("url")), tab["active"].Bool() ? " (active)" : "");
  }
  if (!tabs.empty() && active != 1) list.Fail("Exactly one tab must be active");
  return ids;
}

std::string ReadDownload(const Node& change, absl::string_view type, Ids& downloads) {
  change.AllowOnly({"type", "download_id", "url", "path", "size_bytes", "error"});
  if (type != "download_failed") change["error"].Forbid();
  if (type != "download_completed") {
    change["path"].Forbid();
    change["size_bytes"].Forbid();
  }
  change["size_bytes"].Integer(0);
  return absl::StrCat(ReadNewId(change.Required("download_id"), downloads), " ",
                      ReadStateText(change.Required("url")), " ", ReadStateText(change["path"]),
                      ReadStateText(change["error"]));
}

// Returns the tabs that have opened.
Ids ReadStateChanges(const Node& list, const Ids& tabs, std::string& text) {
  const std::vector<Node> changes = list.Items();
  if (list.present() && (changes.empty() || changes.size() > kMaxStateChanges)) {
    list.Fail("List should have 1 to 200 items");
  }
  Ids opened;
  Ids downloads;
  for (const Node& change : changes) {
    const absl::string_view type = change.Required("type").OneOf(
        {"tab_opened", "download_started", "download_completed", "download_failed"});
    absl::StrAppend(&text, "\n", type, " ");
    if (type != "tab_opened") {
      text += ReadDownload(change, type, downloads);
      continue;
    }
    change.AllowOnly({"type", "tab_id"});
    const absl::string_view id = ReadNewId(change.Required("tab_id"), opened);
    if (!tabs.contains(id)) change["tab_id"].Fail("An opened tab must be among `tabs`");
    absl::StrAppend(&text, id);
  }
  return opened;
}

}  // namespace

std::string ReadBrowserState(const Node& node, Block& result) {
  if (result.toolset != "browser") {
    node.Fail("`browser_state` is only allowed in the result of a browser toolset member");
  }
  if (result.has_browser_state) node.Fail("A result may hold only one `browser_state` block");
  node.AllowOnly({"type", "tabs", "state_changes"});
  std::string text = "Browser state:";
  const Ids tabs = ReadTabs(node.Required("tabs"), text);
  result.has_browser_state = true;
  result.opens_tab = !ReadStateChanges(node["state_changes"], tabs, text).empty();
  return text;
}

void CheckBrowserResults(const Node& root, const Request& request) {
  bool halted = false;
  for (const Block& block : request.blocks) {
    if (block.role == "assistant") halted = false;
    if (block.type != "tool_result" || block.toolset != "browser") continue;
    if (block.is_error ? absl::StartsWith(block.text, "Not executed: an earlier") &&
                             !absl::StartsWith(block.text, kBrowserHalt)
                       : halted) {
      Refuse(root, block.path, ": a browser call after a failed one gets the error ",
             Quote(kBrowserHalt));
    }
    halted = halted || block.is_error;
    if (block.is_error) continue;
    if (IsAnyOf(block.action, {"new_tab", "list_tabs", "switch_tab", "close_tab"}) &&
        (!block.has_browser_state || block.parts != 1)) {
      Refuse(root, block.path, ": the result of `", block.action,
             "` must be exactly one `browser_state` block");
    }
    if (block.action == "new_tab" && !block.opens_tab) {
      Refuse(root, block.path, ": the result of `new_tab` must report `tab_opened`");
    }
  }
}

}  // namespace steadyhand::stand_in::anthropic
