#include "clients/cli/outcomes.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "clients/cli/describe.h"
#include "clients/cli/sightings.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestRemark = 500;

std::string FormatGrade(const v1::Grade& grade) {
  return absl::StrCat(
      "Grade:   ",
      grade.reached() ? "reached (" + Describe(grade.verification()) + ")" : "not reached", "\n",
      BehindMargin("  | ", grade.finding()));
}

template <typename Response>
std::string FormatEnding(const Response& response) {
  if (!response.has_result()) return "";
  v1::Session session;
  session.set_state(response.state());
  *session.mutable_result() = response.result();
  const std::string message = OneLine(response.result().message(), kLongestRemark);
  return absl::StrCat("State:   ", DescribeState(session), "\n",
                      message.empty() ? "" : "Result:  " + message + "\n",
                      DescribeProducts(response.result()));
}

}  // namespace

std::string Format(absl::string_view action, const v1::ActionResult& result, size_t most_output) {
  std::string line = absl::StrFormat(
      "  %-7s %8s   %s", EnumWords(v1::Outcome_Name(result.outcome()), "OUTCOME_"),
      result.has_duration() ? FormatElapsed(FromProto(result.duration())) : "", action);
  if (result.has_cursor()) {
    absl::StrAppend(&line, ": (", result.cursor().x(), ", ", result.cursor().y(), ")");
  }
  if (result.exit_status() != 0) absl::StrAppend(&line, ": exit status ", result.exit_status());
  if (!result.message().empty()) {
    absl::StrAppend(&line, ": ", OneLine(result.message(), most_output));
  }
  line += "\n";
  const auto add = [&](absl::string_view mark, absl::string_view lines) {
    line += BehindMargin(absl::StrCat("                     ", mark, " "),
                         absl::StrReplaceAll(Abbreviate(lines, most_output), {{"\r\n", "\n"}}));
  };
  for (const v1::Action& resolved : result.resolved()) add("=", Describe(resolved));
  if (result.has_approval()) {
    add("=", "needs approval: " + absl::StrJoin(result.approval().rules(), ", "));
  }
  if (result.has_browser()) add("@", Describe(result.browser()));
  if (result.has_observation()) add(">", Describe(result.observation()));
  add(">", result.output());
  if (result.next_offset() > 0)
    add("=", absl::StrCat("cut short; read on from ", result.next_offset()));
  return line;
}

std::string Format(const Actions& actions, const v1::ActResponse& response) {
  std::string text;
  for (int i = 0; i < response.results_size() && i < actions.size(); ++i) {
    text += Format(Describe(actions[i]), response.results(i), std::string::npos);
  }
  return text + FormatNews(response);
}

std::string Format(const v1::PredictResponse& response) {
  std::string text = absl::StrCat("Status:  ", Describe(response.status()), "\n",
                                  BehindMargin("  | ", response.reasoning()));
  for (const std::string& refusal : response.refusals()) {
    absl::StrAppend(&text, "Refused: ", OneLine(refusal, kLongestRemark), "\n");
  }
  for (int i = 0; i < response.actions_size(); ++i) {
    absl::StrAppend(&text, "  ", i + 1, ". ", DescribeInFull(response.actions(i)), "\n");
  }
  if (response.has_grade()) text += FormatGrade(response.grade());
  return absl::StrCat(text, FormatEnding(response), "Used:    ", Describe(response.usage()), "\n");
}

std::string FormatNews(const v1::ActResponse& response) {
  return absl::StrCat(BehindMargin("  ! ", response.message()),
                      response.has_grade() ? FormatGrade(response.grade()) : "",
                      FormatEnding(response));
}

ExitCode ExitCodeOf(const v1::ActResponse& response, bool claims) {
  bool unsent = false;
  for (const v1::ActionResult& result : response.results()) {
    if (result.outcome() == v1::OUTCOME_REFUSED || result.outcome() == v1::OUTCOME_SKIPPED) {
      unsent = true;
    } else if (result.outcome() != v1::OUTCOME_DONE) {
      return ExitCode::kInDoubt;
    }
  }
  if (unsent) return ExitCode::kRefused;
  const bool failed = response.has_result() && response.state() != v1::SESSION_STATE_SUCCEEDED;
  return failed || (claims && !response.grade().reached()) ? ExitCode::kFailed
                                                           : ExitCode::kSucceeded;
}

void EndWithPicture(v1::ActRequest& request) {
  if (!request.actions().empty()) {
    const v1::Action& last = *request.actions().rbegin();
    if (last.has_click() || last.has_move() || last.has_button_down() || last.has_button_up() ||
        last.has_drag() || last.has_scroll() || last.has_press_keys() || last.has_key_down() ||
        last.has_key_up() || last.has_type_text() || last.has_wait() || last.has_screenshot() ||
        last.has_zoom() || last.has_launch() || last.has_paste() || last.has_observe() ||
        last.has_browser()) {
      return;
    }
  }
  request.add_actions()->mutable_screenshot();
}

const v1::Frame& PictureOf(const v1::ActionResult& result) {
  const v1::Grid& grid = result.observation().grid();
  return grid.has_picture() ? grid.picture() : result.frame();
}

int LastWithFrame(const v1::ActResponse& response) {
  int last = response.results_size() - 1;
  while (last >= 0 && !response.results(last).has_frame()) --last;
  return last;
}

}  // namespace steadyhand::cli
