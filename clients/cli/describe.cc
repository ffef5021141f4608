#include "clients/cli/describe.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestExcerpt = 100;
constexpr size_t kLongestLine = 300;

using Keys = google::protobuf::RepeatedPtrField<std::string>;

std::string Excerpt(absl::string_view text) { return Quote(Abbreviate(text, kLongestExcerpt)); }

std::string At(const v1::Target& target) {
  if (!target.has_point()) return "";
  return absl::StrCat(" (", target.point().x(), ", ", target.point().y(), ")");
}

std::string With(const Keys& keys) {
  return keys.empty() ? "" : " with " + absl::StrJoin(keys, "+");
}

// Empty for the usual one.
std::string ButtonPrefix(v1::Button button) {
  if (button == v1::BUTTON_UNSPECIFIED || button == v1::BUTTON_LEFT) return "";
  return EnumWords(v1::Button_Name(button), "BUTTON_") + " ";
}

std::string Words(const v1::Click& click) {
  std::string times;
  if (click.count() == 2) times = "double ";
  if (click.count() == 3) times = "triple ";
  return absl::StrCat(times, ButtonPrefix(click.button()), "click", At(click.target()),
                      With(click.modifiers()));
}

std::string Words(const v1::Drag& drag) {
  std::string words = ButtonPrefix(drag.button()) + "drag";
  if (!drag.path().empty()) {
    absl::StrAppend(&words, At(drag.path(0)), " to", At(*drag.path().rbegin()));
  }
  return words + With(drag.modifiers());
}

std::string Words(const v1::Scroll& scroll) {
  std::string words = "scroll";
  const auto add = [&](int64_t notches, const char* positive, const char* negative) {
    if (notches != 0) absl::StrAppend(&words, notches > 0 ? positive : negative, std::abs(notches));
  };
  add(scroll.down(), " down ", " up ");
  add(scroll.right(), " right ", " left ");
  return absl::StrCat(words, At(scroll.target()), With(scroll.modifiers()));
}

std::string Words(const v1::PressKeys& press) {
  std::string words = "press " + absl::StrJoin(press.keys(), "+");
  if (press.repeat() > 1) absl::StrAppend(&words, " ", press.repeat(), " times");
  if (press.has_hold()) absl::StrAppend(&words, " for ", FormatElapsed(FromProto(press.hold())));
  return words;
}

std::string Words(const v1::TypeText& typing) {
  const int masked = typing.masked_characters();
  if (masked == 0) return "type " + Excerpt(typing.text());
  return absl::StrCat("type ", masked, masked == 1 ? " character" : " characters", " (masked)");
}

std::string Words(const v1::Region& region) {
  return absl::StrCat(region.width(), "x", region.height(), " at (", region.x(), ", ", region.y(),
                      ")");
}

std::string Words(const v1::Shell& shell) {
  if (shell.command().empty()) return "restart the shell";
  return (shell.restart() ? "restart the shell and run " : "run ") + Excerpt(shell.command());
}

std::string Words(const v1::Action& action) {
  switch (action.kind_case()) {
    case v1::Action::kClick:
      return Words(action.click());
    case v1::Action::kMove:
      return "move to" + At(action.move().target());
    case v1::Action::kButtonDown:
      return ButtonPrefix(action.button_down().button()) + "button down";
    case v1::Action::kButtonUp:
      return ButtonPrefix(action.button_up().button()) + "button up";
    case v1::Action::kDrag:
      return Words(action.drag());
    case v1::Action::kScroll:
      return Words(action.scroll());
    case v1::Action::kPressKeys:
      return Words(action.press_keys());
    case v1::Action::kKeyDown:
      return "key down " + absl::StrJoin(action.key_down().keys(), "+");
    case v1::Action::kKeyUp:
      return "key up " + absl::StrJoin(action.key_up().keys(), "+");
    case v1::Action::kTypeText:
      return Words(action.type_text());
    case v1::Action::kWait:
      return "wait " + FormatElapsed(FromProto(action.wait().duration()));
    case v1::Action::kScreenshot:
      return "screenshot";
    case v1::Action::kZoom:
      return "zoom " + Words(action.zoom().region());
    case v1::Action::kCursorPosition:
      return "find the pointer";
    case v1::Action::kLaunch:
      return "launch " + Abbreviate(absl::StrJoin(action.launch().command(), " "), kLongestExcerpt);
    case v1::Action::kShell:
      return Words(action.shell());
    case v1::Action::kViewFile:
      return "view " + action.view_file().path();
    case v1::Action::kCreateFile:
      return "create " + action.create_file().path();
    case v1::Action::kReplaceInFile:
      return "replace text in " + action.replace_in_file().path();
    case v1::Action::kInsertInFile:
      return "insert lines in " + action.insert_in_file().path();
    case v1::Action::kPutFile:
      return "put " + action.put_file().path();
    case v1::Action::kGetFile:
      return "fetch " + action.get_file().path();
    case v1::Action::KIND_NOT_SET:
      break;
  }
  return "an action that this version does not know";
}

std::string Spaced(const Keys& words) {
  return absl::StrJoin(words, " ",
                       [](std::string* out, const std::string& word) { *out += Quote(word); });
}

// What the caller may conclude from the way in which the session ended. May be empty.
absl::string_view Advice(const v1::Session& session) {
  if (session.result().verification() == v1::VERIFICATION_UNVERIFIED) {
    return session.spec().mode() == v1::MODE_DIRECT
               ? "The caller says that it is done. Steadyhand has not checked that."
               : "The model says that it is done. Steadyhand has not checked that.";
  }
  if (!HasEnded(session) || session.state() == v1::SESSION_STATE_SUCCEEDED) return "";
  return session.result().input_sent()
             ? "Input may have reached the desktop. Check before trying again."
             : "No input was sent, so it is safe to try again.";
}

}  // namespace

std::string Describe(const v1::Action& action) { return OneLine(Words(action), kLongestLine); }

std::string DescribeInFull(const v1::Action& action) {
  switch (action.kind_case()) {
    case v1::Action::kTypeText:
      if (action.type_text().text().empty()) break;
      return Printable("type " + Quote(action.type_text().text()));
    case v1::Action::kLaunch:
      return Printable("launch " + Spaced(action.launch().command()));
    case v1::Action::kShell:
      if (action.shell().command().empty()) break;
      return Printable(absl::StrCat(action.shell().restart() ? "restart the shell and " : "",
                                    "run ", Quote(action.shell().command())));
    case v1::Action::kCreateFile:
      return Printable(absl::StrCat("create ", Quote(action.create_file().path()), " with ",
                                    Quote(action.create_file().content())));
    case v1::Action::kReplaceInFile: {
      const v1::ReplaceInFile& edit = action.replace_in_file();
      return Printable(absl::StrCat("in ", Quote(edit.path()), " replace ", Quote(edit.old_text()),
                                    " with ", Quote(edit.new_text())));
    }
    case v1::Action::kInsertInFile: {
      const v1::InsertInFile& edit = action.insert_in_file();
      return Printable(absl::StrCat("in ", Quote(edit.path()), " insert after line ",
                                    edit.after_line(), " ", Quote(edit.text())));
    }
    default:
      break;
  }
  return OneLine(Words(action), std::string::npos);
}

std::string Describe(const v1::Goal& goal) {
  constexpr size_t kLongestTask = 500;
  std::string text = absl::StrCat("Task:    ", OneLine(goal.task(), kLongestTask), "\n");
  if (!goal.done_when().empty()) {
    absl::StrAppend(&text, "         Done when: ", OneLine(goal.done_when(), kLongestTask), "\n");
  }
  std::vector<std::string> remarks;
  if (const int checks = goal.checks_size(); checks > 0) {
    remarks.push_back(
        absl::StrCat("It has ", checks, checks == 1 ? " exact check." : " exact checks."));
  }
  if (goal.commits())
    remarks.emplace_back("It commits, so a failed verification waits for a person.");
  if (!remarks.empty()) absl::StrAppend(&text, "         ", absl::StrJoin(remarks, " "), "\n");
  return text;
}

std::string Describe(v1::Verification verification) {
  if (verification == v1::VERIFICATION_MODEL_VERIFIED) return "model-verified";
  return EnumWords(v1::Verification_Name(verification), "VERIFICATION_");
}

std::string Describe(const v1::Size& size) {
  return absl::StrCat(size.width(), "x", size.height());
}

std::string Describe(const v1::Usage& usage) {
  const int64_t cached = usage.cache_read_tokens();
  return absl::StrCat(FormatCount(usage.input_tokens() + usage.cache_write_tokens() + cached),
                      " tokens in", cached > 0 ? " (" + FormatCount(cached) + " cached)" : "", ", ",
                      FormatCount(usage.output_tokens()), " out, ",
                      FormatDollars(usage.cost_micros()));
}

std::string DescribeProducts(const v1::SessionResult& result) {
  std::string text;
  if (result.commit() != v1::COMMIT_UNSPECIFIED) {
    absl::StrAppend(&text, "Commit:  ", EnumWords(v1::Commit_Name(result.commit()), "COMMIT_"),
                    result.commit() == v1::COMMIT_IN_DOUBT ? ". A person must look.\n" : "\n");
  }
  if (!result.value().empty()) {
    absl::StrAppend(&text, "Value:   ", OneLine(result.value(), std::string::npos), "\n");
  }
  for (const v1::StoredFile& output : result.outputs()) {
    absl::StrAppend(&text, "Output:  ", OneLine(output.path(), kLongestLine), ", ",
                    FormatCount(output.content().size_bytes()), " bytes\n");
  }
  return text;
}

std::string Describe(v1::Mode mode) {
  // Sessions from before there were modes have none.
  return mode == v1::MODE_UNSPECIFIED ? "autonomous" : EnumWords(v1::Mode_Name(mode), "MODE_");
}

std::string Describe(v1::PredictStatus status) {
  return EnumWords(v1::PredictStatus_Name(status), "PREDICT_STATUS_");
}

std::string DescribeMode(const v1::SessionSpec& spec) {
  if (spec.mode() != v1::MODE_DIRECT && spec.mode() != v1::MODE_PREDICT) return "";
  return absl::StrCat("Mode:    ", Describe(spec.mode()), ", which ends after ",
                      FormatElapsed(FromProto(spec.limits().max_idle())), " without a call\n");
}

std::string DescribeState(const v1::Session& session) {
  std::string state = EnumWords(v1::SessionState_Name(session.state()), "SESSION_STATE_");
  if (session.result().verification() != v1::VERIFICATION_UNSPECIFIED) {
    absl::StrAppend(&state, " (", Describe(session.result().verification()), ")");
  }
  if (session.state() == v1::SESSION_STATE_FAILED) {
    const std::string& reason = v1::FailureReason_Name(session.result().failure_reason());
    absl::StrAppend(&state, " (", EnumWords(reason, "FAILURE_REASON_"), ")");
  }
  return state;
}

std::string Summarize(const v1::Session& session) {
  constexpr size_t kLongestMessage = 2000;
  const std::string message = OneLine(session.result().message(), kLongestMessage);
  std::string text = absl::StrCat("State:   ", DescribeState(session), "\n");
  text += BehindMargin("         ", Advice(session));
  if (session.goals_reached() > 1 || session.spec().goals_size() > 1) {
    absl::StrAppend(&text, "Goals:   ", session.goals_reached(), " reached\n");
  }
  if (!message.empty()) absl::StrAppend(&text, "Result:  ", message, "\n");
  text += DescribeProducts(session.result());
  absl::StrAppend(&text, "Total:   ", session.steps(), session.steps() == 1 ? " step" : " steps");
  if (session.spec().mode() != v1::MODE_DIRECT) {
    absl::StrAppend(&text, ", ", Describe(session.usage()));
  }
  if (HasEnded(session)) {
    const absl::Duration elapsed = FromProto(session.end_time()) - FromProto(session.create_time());
    absl::StrAppend(&text, ", ", FormatElapsed(elapsed));
  }
  return text + "\n";
}

}  // namespace steadyhand::cli
