// The browser, as Anthropic's toolset or as functions.

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"
#include "services/planner/toolsets/browser_members.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostNameBytes = 300;

std::string TabInWords(const std::string& id, const std::string& title, const std::string& url) {
  return absl::StrCat(id, " ", Quote(Abbreviate(title, kMostNameBytes)), " at ",
                      Abbreviate(url, kMostNameBytes));
}

std::string DownloadInWords(const v1::Download& download) {
  const std::string url = Abbreviate(download.url(), kMostNameBytes);
  if (download.state() == v1::DOWNLOAD_STATE_COMPLETED) {
    return absl::StrCat("Downloaded ", download.size_bytes(), " bytes to ", Quote(download.path()));
  }
  if (download.state() == v1::DOWNLOAD_STATE_FAILED) {
    return absl::StrCat("The download of ", url, " failed: ", download.error());
  }
  return "A download has begun from " + url;
}

std::string BrowserInWords(const v1::BrowserState& state, bool all_tabs) {
  std::vector<std::string> lines;
  if (all_tabs || !state.opened_tabs().empty()) {
    for (const v1::Tab& tab : state.tabs()) {
      const bool is_new = std::ranges::count(state.opened_tabs(), tab.id()) > 0;
      lines.push_back(absl::StrCat("Tab: ", TabInWords(tab.id(), tab.title(), tab.url()),
                                   tab.active() ? " (active)" : "", is_new ? " (new)" : ""));
    }
  } else if (!state.tab_id().empty()) {
    lines.push_back("Page: " + TabInWords(state.tab_id(), state.title(), state.url()));
  }
  for (const v1::Download& download : state.downloads()) lines.push_back(DownloadInWords(download));
  return absl::StrJoin(lines, "\n");
}

// The last state, with the news of all.
v1::BrowserState StateAfter(std::span<const v1::ActionResult> results) {
  v1::BrowserState state = results.back().browser();
  state.clear_opened_tabs();
  state.clear_downloads();
  for (const v1::ActionResult& result : results) {
    state.mutable_opened_tabs()->MergeFrom(result.browser().opened_tabs());
    state.mutable_downloads()->MergeFrom(result.browser().downloads());
  }
  return state;
}

class BrowserToolset : public Toolset {
 public:
  BrowserToolset(v1::BrowserSettings settings, Space space)
      : settings_(std::move(settings)), space_(space) {}

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& model) const override {
    const bool native = HasBrowserToolset(model);
    std::vector<std::string> configs;
    for (const BrowserMember& member : BrowserMembers()) {
      if (!member.option.empty() && IsOffered(member)) {
        configs.push_back(Quote(member.name) + R"(:{"enabled":true})");
      }
    }
    if (native) {
      start.add_tools(absl::StrCat(
          R"({"type":"browser_toolset_20260801")",
          configs.empty() ? "" : absl::StrCat(R"(,"configs":{)", absl::StrJoin(configs, ","), "}"),
          "}"));
    }
    for (const BrowserMember& member : BrowserMembers()) {
      if (IsOffered(member) && (member.is_our_own || !native)) DeclareMember(start, member);
    }
  }

  bool Owns(const v1::ToolCall& call) const override {
    return call.toolset() == "browser" ||
           (call.toolset().empty() && call.name().starts_with(kBrowserPrefix));
  }

  void Parse(const v1::ToolCall& call, ToolInput& input, v1::Call& parsed) const override {
    const BrowserMember* member = FindBrowserMember(NameOf(call));
    if (member == nullptr) {
      return input.Reject("the browser has no action " + Quote(Abbreviate(call.name(), 80)));
    }
    for (v1::Action& action : ParseBrowserMember(member->name, input, space_)) {
      if (const absl::Status allowed = CheckOptionalAction(action, settings_); !allowed.ok()) {
        input.Reject("this action is switched off");
      }
      *parsed.add_actions() = std::move(action);
    }
  }

  v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const override {
    const v1::BrowserAction& browser = action.browser();
    if (result.outcome() != v1::OUTCOME_DONE) return OutputPart(result);
    if (browser.has_screenshot() || browser.has_zoom()) return ImagePart(result.frame());
    const bool prints = browser.has_run_script() ||
                        !(SendsInput(action) || browser.has_wait() || browser.has_list_tabs());
    v1::Part part = prints ? OutputPart(result) : DonePart(result);
    if (result.next_offset() > 0) {
      absl::StrAppend(part.mutable_text(), "\n[Cut here. To read on, call ", kBrowserPrefix,
                      "read with ", InputToReadOn(browser, result.next_offset()), "]");
    }
    return part;
  }

  void Complete(const v1::ToolCall& call, std::span<const v1::ActionResult> results,
                v1::ToolResult& answer) const override {
    const v1::BrowserState state = StateAfter(results);
    const bool lists_tabs = IsTabMember(NameOf(call));
    // A picture alone would not say that a dialog covers the page.
    if (answer.parts(0).has_image() && !results.back().message().empty()) {
      *answer.add_parts() = TextPart(results.back().message());
    }
    if (call.toolset().empty() || answer.is_error()) {
      const std::string words = BrowserInWords(state, lists_tabs);
      if (!words.empty()) *answer.add_parts() = TextPart(words);
      return;
    }
    if (lists_tabs) answer.clear_parts();
    *answer.add_parts()->mutable_browser() = state;
  }

  bool MayShow(const v1::ToolCall& call, const v1::Frame& frame) const override {
    return frame.of_page() && (call.toolset().empty() || !IsTabMember(call.name()));
  }

 private:
  static absl::string_view NameOf(const v1::ToolCall& call) {
    return absl::StripPrefix(call.name(), kBrowserPrefix);
  }

  bool IsOffered(const BrowserMember& member) const {
    return member.option.empty() ||
           std::ranges::count(settings_.optional_actions(), member.option) > 0;
  }

  void DeclareMember(v1::ConversationStarted& start, const BrowserMember& member) const {
    std::string description(member.description);
    if (member.name == "screenshot") {
      absl::StrAppend(&description, " Points of the viewport are given on a scale of ",
                      space_.x.picture, "x", space_.y.picture, ".");
    }
    DeclareFunction(
        start, absl::StrCat(kBrowserPrefix, member.name), description,
        ObjectSchema(absl::StrCat(member.properties, member.properties.empty() ? "" : ",",
                                  R"("tab_id":{"type":"string"})"),
                     member.required));
  }

  const v1::BrowserSettings settings_;
  const Space space_;
};

}  // namespace

bool HasBrowserToolset(const wire::ModelInfo& model) {
  // The clouds are not known to serve it.
  return model.api() == wire::API_ANTHROPIC && model.computer_tool() == "computer_toolset_20260801";
}

absl::Status CheckOptionalAction(const v1::Action& action, const v1::BrowserSettings& settings) {
  const auto* field =
      v1::BrowserAction::descriptor()->FindFieldByNumber(action.browser().kind_case());
  if (field == nullptr || !IsOptionalBrowserAction(field->name()) ||
      std::ranges::count(settings.optional_actions(), field->name()) > 0) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("it needs \"", field->name(), "\" in the session's browser.optional_actions"));
}

bool IsOptionalBrowserAction(absl::string_view name) {
  return !name.empty() && std::ranges::count(BrowserMembers(), name, &BrowserMember::option) > 0;
}

std::unique_ptr<Toolset> NewBrowserToolset(const v1::ConversationStarted& start,
                                           const v1::BrowserSettings& settings,
                                           const v1::DesktopLeased& desktop) {
  return std::make_unique<BrowserToolset>(
      settings, SpaceOf(start, desktop.page_image_size(), desktop.viewport()));
}

}  // namespace steadyhand::planner
