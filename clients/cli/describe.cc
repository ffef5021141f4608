#include "clients/cli/describe.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "clients/cli/terminal.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestLine = 300;

// What the caller may conclude from the way in which the session ended. May be empty.
absl::string_view Advice(const v1::Session& session) {
  if (session.result().verification() == v1::VERIFICATION_UNVERIFIED) {
    if (session.spec().has_routine() && session.routine_doubt().empty()) {
      return "Steadyhand has not checked what came of the routine's input.";
    }
    return session.spec().mode() == v1::MODE_DIRECT
               ? "The caller says that it is done. Steadyhand has not checked that."
               : "The model says that it is done. Steadyhand has not checked that.";
  }
  if (!HasEnded(session) || session.state() == v1::SESSION_STATE_SUCCEEDED) return "";
  if (session.has_resolution() || !session.retried_by().empty()) return "";
  return session.result().input_sent()
             ? "Input may have reached the desktop. Check before trying again."
             : "No input was sent, so it is safe to try again.";
}

std::string DescribeResolution(const v1::Resolution& resolution) {
  return absl::StrCat("Commit:  was in doubt. Resolved as ", DescribeFinding(resolution.commit()),
                      " by ", OneLine(resolution.resolver(), kLongestLine), ", ",
                      FormatLocalTime(FromProto(resolution.time())), "\n",
                      BehindMargin("         | ", resolution.note()));
}

std::string DescribeAftermath(const v1::Session& session) {
  std::string text;
  if (!session.retry_of().empty()) {
    absl::StrAppend(&text, "Retries: ", OneLine(session.retry_of(), kLongestLine), "\n");
  }
  if (!session.retried_by().empty()) {
    absl::StrAppend(&text, "Retried: as ", OneLine(session.retried_by(), kLongestLine), "\n");
  }
  if (session.legal_hold()) text += "Hold:    a legal hold keeps it from being deleted\n";
  if (session.images_expired()) text += "Images:  expired; its events still hold their digests\n";
  return text;
}

std::string DescribeEffort(const v1::Session& session) {
  const bool replays = session.spec().has_routine();
  if (replays && session.steps() == 0 && session.state() == v1::SESSION_STATE_SUCCEEDED)
    return "no model call";
  std::string text = absl::StrCat(session.steps(), session.steps() == 1 ? " step" : " steps",
                                  replays ? " of the model" : "");
  if (session.spec().mode() != v1::MODE_DIRECT) {
    absl::StrAppend(&text, ", ", Describe(session.usage()));
  }
  return text;
}

}  // namespace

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

std::string Describe(const v1::Region& region) {
  return absl::StrCat(region.width(), "x", region.height(), " at (", region.x(), ", ", region.y(),
                      ")");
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

std::string DescribeFinding(v1::Commit commit) {
  return commit == v1::COMMIT_COMMITTED ? "posted" : "not posted";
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
  if (!session.routine_doubt().empty()) {
    absl::StrAppend(&text, "Doubt:   the routine stopped: ",
                    OneLine(session.routine_doubt(), kLongestMessage), "\n");
  }
  if (!message.empty()) absl::StrAppend(&text, "Result:  ", message, "\n");
  v1::SessionResult products = session.result();
  if (session.has_resolution()) {
    text += DescribeResolution(session.resolution());
    products.clear_commit();
  }
  text += DescribeProducts(products) + DescribeAftermath(session);
  absl::StrAppend(&text, "Total:   ", DescribeEffort(session));
  if (HasEnded(session)) {
    const absl::Duration elapsed = FromProto(session.end_time()) - FromProto(session.create_time());
    absl::StrAppend(&text, ", ", FormatElapsed(elapsed));
  }
  return text + "\n";
}

}  // namespace steadyhand::cli
