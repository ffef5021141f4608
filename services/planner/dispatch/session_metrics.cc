#include "services/planner/dispatch/session_metrics.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "services/lib/metrics/metrics.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {
namespace {

constexpr metrics::Histogram kPhaseSeconds{"steadyhand_step_phase_seconds",
                                           "The time that sessions spend in each phase."};
constexpr metrics::Counter kModelTokens{"steadyhand_model_tokens_total", "Tokens of model calls."};
constexpr metrics::Counter kModelCost{"steadyhand_model_cost_dollars_total",
                                      "The price of model calls, by the model table."};
constexpr metrics::Counter kModelFailures{"steadyhand_model_failures_total", "Failed model calls."};
constexpr metrics::Counter kSessionsEnded{"steadyhand_sessions_ended_total",
                                          "Sessions that have ended."};

std::string EnumLabel(absl::string_view name, absl::string_view prefix) {
  const std::string label = absl::AsciiStrToLower(absl::StripPrefix(name, prefix));
  return label == "unspecified" ? "none" : label;
}

metrics::Labels FaultLabels(v1::ModelFault fault) {
  return {{"fault", EnumLabel(v1::ModelFault_Name(fault), "MODEL_FAULT_")}};
}

metrics::Labels EndingLabels(v1::SessionState state, v1::FailureReason reason) {
  return {{"state", EnumLabel(v1::SessionState_Name(state), "SESSION_STATE_")},
          {"reason", EnumLabel(v1::FailureReason_Name(reason), "FAILURE_REASON_")}};
}

// A model is called only if the table has it, so this label is the operator's word.
void CountUsage(const std::string& model, const v1::Usage& usage) {
  const auto add = [&](const char* kind, int64_t tokens) {
    kModelTokens.Add({{"model", model}, {"kind", kind}}, static_cast<double>(tokens));
  };
  add("input", usage.input_tokens());
  add("output", usage.output_tokens());
  add("cache_read", usage.cache_read_tokens());
  add("cache_write", usage.cache_write_tokens());
  kModelCost.Add({{"model", model}}, static_cast<double>(usage.cost_micros()) / 1e6);
}

}  // namespace

void ZeroSessionCounters() {
  for (int fault = 1; fault <= v1::ModelFault_MAX; ++fault) {
    if (!v1::ModelFault_IsValid(fault)) continue;
    kModelFailures.Add(FaultLabels(static_cast<v1::ModelFault>(fault)), 0);
  }
  for (const v1::SessionState state : {v1::SESSION_STATE_SUCCEEDED, v1::SESSION_STATE_CANCELLED}) {
    kSessionsEnded.Add(EndingLabels(state, v1::FAILURE_REASON_UNSPECIFIED), 0);
  }
  for (int reason = 1; reason <= v1::FailureReason_MAX; ++reason) {
    if (!v1::FailureReason_IsValid(reason)) continue;
    kSessionsEnded.Add(
        EndingLabels(v1::SESSION_STATE_FAILED, static_cast<v1::FailureReason>(reason)), 0);
  }
}

void CountEvent(const v1::Session& session, const v1::Event& event) {
  if (event.has_desktop_leased()) {
    const absl::Time leased = FromProto(event.time());
    if (leased != FromProto(session.start_time())) return;
    kPhaseSeconds.Observe({{"phase", "queue"}}, leased - FromProto(session.create_time()));
  } else if (event.has_model_replied()) {
    kPhaseSeconds.Observe({{"phase", "model"}}, FromProto(event.model_replied().duration()));
    CountUsage(event.model_replied().call().model(), event.model_replied().usage());
  } else if (event.has_model_call_failed()) {
    kModelFailures.Add(FaultLabels(event.model_call_failed().fault()));
    CountUsage(event.model_call_failed().call().model(), event.model_call_failed().usage());
  } else if (event.has_session_ended()) {
    const v1::SessionEnded& ending = event.session_ended();
    kSessionsEnded.Add(EndingLabels(ending.state(), ending.result().failure_reason()));
  }
}

void CountActionsTime(absl::Duration duration) {
  kPhaseSeconds.Observe({{"phase", "actions"}}, duration);
}

void CountCommitTime(absl::Duration duration) {
  kPhaseSeconds.Observe({{"phase", "commit"}}, duration);
}

}  // namespace steadyhand::planner
