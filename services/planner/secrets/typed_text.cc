#include "services/planner/secrets/typed_text.h"

#include <algorithm>

#include "services/lib/base/utf8.h"

namespace steadyhand::planner {
namespace {

bool HoldsText(const v1::Action& action) { return !action.type_text().text().empty(); }

}  // namespace

bool HasTypedText(const v1::SendInputRequest& input) {
  return std::ranges::any_of(input.actions(), HoldsText);
}

void TypedText::Mask(v1::TurnRequested& turn) {
  if (!HasTypedText(turn.input())) return;
  turns_.push_back(turn);
  for (v1::Action& action : *turn.mutable_input()->mutable_actions()) {
    if (!HoldsText(action)) continue;
    v1::TypeText& typing = *action.mutable_type_text();
    typing.set_masked_characters(static_cast<int>(CountCharacters(typing.text())));
    typing.clear_text();
  }
}

void TypedText::Unmask(const std::string& request_id, wire::PerformRequest& request) const {
  const auto turn = std::ranges::find(turns_, request_id, &v1::TurnRequested::request_id);
  if (turn != turns_.end()) *request.mutable_actions() = turn->input().actions();
}

void TypedText::MaskReport(const std::vector<v1::Action>& actions, wire::BatchReport& report) {
  if (std::ranges::none_of(actions, &v1::Action::has_type_text)) return;
  for (int i = 0; i < std::min<int64_t>(std::ssize(actions), report.results_size()); ++i) {
    v1::ActionResult& result = *report.mutable_results(i);
    if (result.refusal() == v1::REFUSAL_ACTION_POLICY_VIOLATION) {
      result.set_message("The operator's policy refuses this input. None of it was sent.");
    } else if (actions[i].has_type_text() && !result.message().empty()) {
      result.set_message(result.outcome() == v1::OUTCOME_DONE
                             ? ""
                             : "The text was not typed in full. Look, and type what is missing.");
    }
  }
}

}  // namespace steadyhand::planner
