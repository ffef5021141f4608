#include "services/planner/toolsets/browser_members.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

namespace steadyhand::planner {
namespace {

std::string PlaceProperty(absl::string_view name) {
  return absl::StrCat("\"", name, R"(":{"type":"object","properties":{"x":{"type":"integer"},)",
                      R"("y":{"type":"integer"}},"required":["x","y"]})");
}

std::vector<BrowserMember> ListBrowserMembers() {
  const std::string element_fields =
      R"("ref":{"type":"string"},"selector":{"type":"string","description":)"
      R"("CSS, text=Refund or role=button[name=Save]"},"match":{"type":"integer",)"
      R"("description":"Which of the selector's matches, from 1"})";
  const std::string element =
      absl::StrCat(R"("target":{"type":"object","properties":{)", element_fields, "}}");
  const std::string target = absl::StrCat(
      R"("target":{"type":"object","description":"A ref, a selector, or x and y",)",
      R"("properties":{)", element_fields, R"(,"x":{"type":"integer"},"y":{"type":"integer"}}})");
  const std::string click = target + R"(,"modifiers":{"type":"string"})";
  const std::string place = PlaceProperty("target");
  const std::string text = R"("text":{"type":"string"})";
  const std::string duration = R"("duration":{"type":"number","maximum":30})";
  const std::string tree =
      R"("filter":{"type":"string","enum":["interactive","all"]},"depth":{"type":"integer"})";
  const char* aimed = R"("target")";
  return {
      {"navigate", "Goes to a URL, a path under the base URL, or back, forward, reload or entry.",
       R"("url":{"type":"string"})", R"("url")"},
      {"screenshot", "Shows the viewport, or the whole page, on which points cannot be chosen.",
       R"("full_page":{"type":"boolean"})"},
      {"zoom", "Shows the region [x0, y0, x1, y1] of the viewport, enlarged.",
       R"("region":{"type":"array","items":{"type":"integer"}})", R"("region")"},
      {"left_click", "Clicks. `modifiers` are keys to hold, such as ctrl+shift.", click, aimed},
      {"right_click", "Clicks the right button.", click, aimed},
      {"middle_click", "Clicks the middle button.", click, aimed},
      {"double_click", "Clicks twice.", click, aimed},
      {"triple_click", "Clicks three times.", click, aimed},
      {"hover", "Rests the pointer on something.", target, aimed},
      {"mouse_move", "Moves the pointer.", place, aimed},
      {"left_mouse_down", "Presses the button and keeps it down.", place, aimed},
      {"left_mouse_up", "Releases the button.", place, aimed},
      {"left_click_drag", "Drags.", PlaceProperty("from") + "," + place, R"("from","target")"},
      {"scroll", "Turns the wheel by 1 to 10 notches. Default: 3.",
       place + R"(,"scroll_direction":{"type":"string","enum":["up","down","left","right"]},)"
               R"("scroll_amount":{"type":"integer"})",
       R"("target","scroll_direction")"},
      {"scroll_to", "Brings an element into view.", element, aimed},
      {"type", "Types into whatever has the focus.", text, R"("text")"},
      {"key", "Presses a key or a chord such as ctrl+a, or several with spaces between.",
       text + R"(,"repeat":{"type":"integer"})", R"("text")"},
      {"hold_key", "Holds a key for some seconds.", text + "," + duration, R"("text","duration")"},
      {"wait", "Lets some seconds pass.", duration, R"("duration")"},
      {"read_page", "Returns the accessibility tree, with a ref for each element.",
       tree + R"(,"ref":{"type":"string"})"},
      {"find", "Returns the elements that best match some words, with their refs.",
       R"("query":{"type":"string"})", R"("query")"},
      {"get_page_text", "Returns the page's visible text."},
      {"form_input", "Sets a field's text, a list's option, or a checkbox to true or false.",
       element + R"(,"value":{"type":"string"})", R"("target","value")"},
      {"new_tab", "Opens an empty tab."},
      {"list_tabs", "Lists the tabs."},
      {"switch_tab", "Makes a tab the active one.", "", R"("tab_id")"},
      {"close_tab", "Closes a tab.", "", R"("tab_id")"},
      {"javascript_exec", "Runs JavaScript in the page.", text, R"("text")", "run_script"},
      {"file_upload", "Chooses files on the computer for a file field.",
       element + R"(,"paths":{"type":"array","items":{"type":"string"}})", R"("target","paths")",
       "upload"},
      {"read_console", "Returns the console's messages.", "", "", "read_console"},
      {"read_network", "Returns the page's requests.", "", "", "read_network"},
      {"read", "Reads the page or one element as text, HTML or a tree, or goes on after a cut.",
       absl::StrCat(
           R"("what":{"type":"string","enum":["text","html","tree","console","network"]},)",
           R"("offset":{"type":"integer"},)", element, ",", tree),
       R"("what")", "", true},
      {"answer_dialog", "Accepts or dismisses the page's dialog. `text` answers a prompt.",
       text + R"(,"accept":{"type":"boolean"})", R"("accept")", "", true},
  };
}

}  // namespace

std::span<const BrowserMember> BrowserMembers() {
  static const std::vector<BrowserMember> kMembers = ListBrowserMembers();
  return kMembers;
}

const BrowserMember* FindBrowserMember(absl::string_view name) {
  const auto found = std::ranges::find(BrowserMembers(), name, &BrowserMember::name);
  return found == BrowserMembers().end() ? nullptr : &*found;
}

bool IsTabMember(absl::string_view name) {
  return name == "new_tab" || name == "list_tabs" || name == "switch_tab" || name == "close_tab";
}

}  // namespace steadyhand::planner
