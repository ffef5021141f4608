#include "services/planner/toolsets/toolset.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"

namespace steadyhand::planner {

void DeclareFunction(v1::ConversationStarted& start, absl::string_view name,
                     absl::string_view description, absl::string_view schema) {
  start.add_tools(absl::StrCat(R"({"name":)", Quote(name), R"(,"description":)", Quote(description),
                               R"(,"input_schema":)", schema, "}"));
}

std::string ObjectSchema(absl::string_view properties, absl::string_view required) {
  return absl::StrCat(R"({"type":"object","properties":{)", properties, "}",
                      required.empty() ? "" : absl::StrCat(R"(,"required":[)", required, "]"), "}");
}

bool ShowsScreen(const v1::Action& action, const v1::ActionResult& result) {
  if (!result.has_frame()) return false;
  if (result.outcome() != v1::OUTCOME_DONE) return true;
  if (!action.has_browser()) return !action.has_zoom() && !action.has_preview();
  const v1::BrowserAction& browser = action.browser();
  return SendsInput(action) || browser.has_wait() ||
         (browser.has_screenshot() && !browser.screenshot().full_page());
}

v1::Part TextPart(std::string text) {
  v1::Part part;
  part.set_text(std::move(text));
  return part;
}

v1::Part ImagePart(const v1::Frame& frame) {
  v1::Part part;
  *part.mutable_image() = frame;
  return part;
}

v1::Part DonePart(const v1::ActionResult& result) {
  std::string text = "OK";
  if (result.settling() == v1::SETTLING_UNCHANGED) text += ". The screen did not change.";
  if (result.settling() == v1::SETTLING_STILL_CHANGING) text += ". The screen is still changing.";
  if (!result.message().empty()) absl::StrAppend(&text, "\n", result.message());
  return TextPart(std::move(text));
}

v1::Part OutputPart(const v1::ActionResult& result) {
  std::string text = ToValidUtf8(result.output());
  const auto add_line = [&](absl::string_view line) {
    absl::StrAppend(&text, text.empty() || text.back() == '\n' ? "" : "\n", line);
  };
  if (result.exit_status() != 0) add_line(absl::StrCat("Exit status ", result.exit_status(), "."));
  if (!result.message().empty()) add_line(result.message());
  if (absl::StripAsciiWhitespace(text).empty()) text = "Done, with no output.";
  return TextPart(std::move(text));
}

}  // namespace steadyhand::planner
