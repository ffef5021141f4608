#include "services/planner/loop/ending.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "services/planner/loop/errands.h"
#include "services/planner/loop/waits.h"

namespace steadyhand::planner {
namespace {

Step FinishOrHold(const State& state, const v1::SessionEnded& ending, absl::Time now) {
  const absl::Time until =
      std::min(now + FromProto(state.session.spec().desktop().hold_after_failure()),
               EndOfLife(state.session));
  if (ending.state() != v1::SESSION_STATE_FAILED || state.held || until <= now ||
      ending.result().failure_reason() == v1::FAILURE_REASON_DESKTOP_LOST) {
    return steps::Finish{ending};
  }
  steps::Record record = StartWait(
      state, WaitFor(v1::WAIT_KIND_HELD, "The session has failed: " + ending.result().message()),
      now);
  *record.event.mutable_wait_started()->mutable_wait()->mutable_expire_time() = ToProto(until);
  *record.event.mutable_wait_started()->mutable_ending() = ending;
  return record;
}

}  // namespace

v1::SessionEnded Failed(v1::FailureReason reason, absl::string_view message) {
  v1::SessionEnded ending;
  ending.set_state(v1::SESSION_STATE_FAILED);
  ending.mutable_result()->set_failure_reason(reason);
  ending.mutable_result()->set_message(ToValidUtf8(message));
  return ending;
}

v1::SessionEnded Cancelled(const v1::CancelRequested& cancel) {
  v1::SessionEnded ending;
  ending.set_state(v1::SESSION_STATE_CANCELLED);
  ending.mutable_result()->set_message(cancel.reason());
  return ending;
}

v1::SessionEnded TimedOut(const State& state, absl::Time now) {
  const v1::Session& session = state.session;
  if (!session.has_start_time()) {
    return Failed(v1::FAILURE_REASON_QUEUE_TIMEOUT,
                  "it got no desktop within " +
                      absl::FormatDuration(FromProto(session.spec().queue().max_wait())));
  }
  const v1::Limits& limits = session.spec().limits();
  const auto& limit = now >= EndOfLife(session) ? limits.max_lifetime() : limits.max_duration();
  return Failed(v1::FAILURE_REASON_DEADLINE_EXCEEDED,
                "it ran for its limit of " + absl::FormatDuration(FromProto(limit)));
}

v1::SessionEnded Succeeded(const Progress& progress) {
  v1::SessionEnded ending;
  ending.set_state(v1::SESSION_STATE_SUCCEEDED);
  ending.mutable_result()->set_message(progress.closing_words);
  ending.mutable_result()->set_verification(progress.verification);
  ending.mutable_result()->set_value(progress.value);
  return ending;
}

Step Conclude(const State& state, const v1::SessionEnded& ending, absl::Time now) {
  const v1::SessionSpec& spec = state.session.spec();
  if (!state.tenure) return steps::Finish{ending};
  const std::vector<v1::ActionResult>& collected = state.tenure->collected;
  if (spec.outputs().empty() ||
      (!state.tenure->set_up && ending.state() != v1::SESSION_STATE_SUCCEEDED)) {
    return FinishOrHold(state, ending, now);
  }
  if (collected.empty()) return steps::Record{CollectErrand(spec)};
  for (int i = 0; i < spec.outputs_size() && ending.state() == v1::SESSION_STATE_SUCCEEDED; ++i) {
    if (collected[i].has_file() || spec.outputs(i).optional()) continue;
    return FinishOrHold(
        state,
        Failed(v1::FAILURE_REASON_OUTPUT_MISSING,
               absl::StrCat("its goals were reached, but ", Quote(spec.outputs(i).path()),
                            " was not stored: ", collected[i].message())),
        now);
  }
  return FinishOrHold(state, ending, now);
}

void CompleteResult(const State& state, v1::SessionResult& result) {
  result.set_input_sent(result.input_sent() || state.input_sent);
  result.set_commit(state.progress.CommitState());
  // What the record has lost can be a commit.
  if (result.failure_reason() == v1::FAILURE_REASON_RECORD_DIVERGED &&
      (result.commit() != v1::COMMIT_UNSPECIFIED || state.progress.open)) {
    result.set_commit(v1::COMMIT_IN_DOUBT);
  }
  if (!state.tenure) return;
  for (int i = 0; i < std::ssize(state.tenure->collected); ++i) {
    if (!state.tenure->collected[i].has_file()) continue;
    v1::StoredFile& file = *result.add_outputs();
    file.set_path(state.session.spec().outputs(i).path());
    *file.mutable_content() = state.tenure->collected[i].file();
  }
}

}  // namespace steadyhand::planner
