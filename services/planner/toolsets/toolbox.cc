#include "services/planner/toolsets/toolbox.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/secrets/placeholders.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxCallsPerReply = 64;

bool WasOvertaken(const v1::Call& call, bool has_result, const v1::Response* response) {
  if (call.has_give_up() || call.has_tool_call()) return response == nullptr;
  return !call.actions().empty() && !has_result &&
         (response == nullptr || response->decision() != v1::DECISION_NO);
}

// Never blank.
std::string WordsOf(const v1::Call& call, const v1::Response& response) {
  const bool declined = response.decision() == v1::DECISION_NO;
  if (declined && call.has_approval())
    return "Not executed: approval was refused. " + response.text();
  if (!absl::StripAsciiWhitespace(response.text()).empty()) return response.text();
  return declined ? "No answer was given." : "OK";
}

}  // namespace

Toolbox::Toolbox(const v1::SessionSpec& spec, const v1::ConversationStarted& start,
                 const v1::DesktopLeased& desktop)
    : session_tools_(spec), secrets_(spec.secrets()) {
  const v1::ToolSettings& settings = spec.tools();
  for (const int tool : settings.enabled()) {
    if (tool == v1::TOOL_COMPUTER) {
      toolsets_.push_back(NewComputerToolset(start, settings, desktop));
    } else if (tool == v1::TOOL_SHELL) {
      toolsets_.push_back(NewShellToolset(settings));
    } else if (tool == v1::TOOL_EDITOR) {
      toolsets_.push_back(NewEditorToolset());
    } else if (tool == v1::TOOL_BROWSER) {
      toolsets_.push_back(NewBrowserToolset(start, spec.browser(), desktop));
    } else if (tool == v1::TOOL_TARGETS) {
      toolsets_.push_back(NewTargetsToolset(start, desktop));
    } else if (tool == v1::TOOL_CLIPBOARD) {
      toolsets_.push_back(NewClipboardToolset());
    }
  }
}

void Toolbox::Declare(v1::ConversationStarted& start, const wire::ModelInfo& model) const {
  for (const auto& toolset : toolsets_) toolset->Declare(start, model);
  session_tools_.Declare(start);
}

const Toolset* Toolbox::OwnerOf(const v1::ToolCall& call) const {
  for (const auto& toolset : toolsets_) {
    if (toolset->Owns(call)) return toolset.get();
  }
  return nullptr;
}

absl::Status Toolbox::ParseCall(const v1::ToolCall& call, v1::Call& parsed) const {
  const Toolset* owner = OwnerOf(call);
  if (owner == nullptr && !session_tools_.Owns(call)) {
    return absl::InvalidArgumentError("this session has no tool " +
                                      Quote(Abbreviate(call.name(), 80)));
  }
  ASSIGN_OR_RETURN(ToolInput input, ToolInput::Parse(call.input()));
  if (owner == nullptr) return session_tools_.Parse(call, parsed);
  v1::Call read;
  owner->Parse(call, input, read);
  // Even for a call that is invalid, since the model may try again.
  if (read.has_approval()) parsed.set_allocated_approval(read.release_approval());
  RETURN_IF_ERROR(input.Finish());
  for (const v1::Action& action : read.actions()) {
    RETURN_IF_ERROR(secrets::CheckPlaceholders(action, secrets_));
  }
  parsed.MergeFrom(read);
  return absl::OkStatus();
}

v1::BatchProposed Toolbox::Parse(const ToolCalls& calls) const {
  v1::BatchProposed proposal;
  for (const v1::ToolCall& call : calls) {
    v1::Call& parsed = *proposal.add_calls();
    parsed.set_call_id(call.call_id());
    const absl::Status status =
        proposal.calls_size() <= kMaxCallsPerReply
            ? ParseCall(call, parsed)
            : absl::InvalidArgumentError(
                  absl::StrCat("one turn may make at most ", kMaxCallsPerReply, " calls"));
    if (status.ok()) continue;
    parsed.set_error(
        absl::StrCat("Invalid call: ", absl::StripSuffix(ToValidUtf8(status.message()), "."),
                     ". No input was sent for it."));
  }
  return proposal;
}

void Toolbox::Render(const ToolCalls& calls, const v1::BatchProposed& proposal, const Fate& fate,
                     v1::MessageAdded& message) const {
  auto result = fate.results.begin();
  // The screen and the page after the last input, unless the model has looked since.
  const v1::Frame* unseen = nullptr;
  const v1::Frame* unseen_page = nullptr;
  bool halted = false;
  for (int i = 0; i < calls.size(); ++i) {
    const v1::Call& call = proposal.calls(i);
    const Toolset* owner = OwnerOf(calls[i]);
    const auto response = fate.responses.find(i);
    v1::ToolResult& answer = *message.add_tool_results();
    answer.set_call_id(call.call_id());
    answer.set_toolset(calls[i].toolset());
    answer.set_name(calls[i].name());
    // The provider wants a yes passed on, also for a call that was then not run.
    if (owner != nullptr && response != fate.responses.end() &&
        response->second.decision() != v1::DECISION_NO) {
      answer.set_approved_checks(owner->SafetyChecksOf(calls[i]));
    }
    v1::Part& part = *answer.add_parts();
    if (!fate.violation.empty()) {
      part = TextPart("Not executed: the policy refused this whole turn. " + fate.violation);
      halted = true;
    } else if (halted) {
      part = TextPart(owner != nullptr ? owner->HaltText() : Toolset::kHaltText);
    } else if (!call.error().empty()) {
      part = TextPart(call.error());
      halted = true;
    } else if (WasOvertaken(call, result != fate.results.end(),
                            response == fate.responses.end() ? nullptr : &response->second)) {
      part = TextPart("Not executed: the screen is no longer the one on which you chose this.");
      halted = true;
    } else if (response != fate.responses.end()) {
      part = TextPart(WordsOf(call, response->second));
      halted = response->second.decision() == v1::DECISION_NO;
    } else if (call.has_result()) {
      part = TextPart("The result is noted.");
    }
    const auto first = result;
    for (int done = 0; done < call.actions_size() && !halted; ++done, ++result) {
      part = owner->Render(call.actions(done), *result);
      halted = result->outcome() != v1::OUTCOME_DONE;
      if (halted && done > 0) {
        part.set_text(absl::StrCat("It stopped after ", done, " of its ", call.actions_size(),
                                   " parts. ", part.text()));
      }
      // A second picture would crowd out the one that was asked for.
      if (part.has_image()) (part.image().of_page() ? unseen_page : unseen) = nullptr;
      if (part.has_image() || !ShowsScreen(call.actions(done), *result)) continue;
      const v1::Grid& grid = result->observation().grid();
      const v1::Frame& frame = grid.has_picture() ? grid.picture() : result->frame();
      (frame.of_page() ? unseen_page : unseen) = &frame;
    }
    answer.set_is_error(halted);
    if (owner != nullptr && owner->AlwaysShowsScreen() && !part.has_image()) {
      *answer.add_parts() = ImagePart(unseen != nullptr ? *unseen : fate.screen);
      unseen = nullptr;
    }
    if (result != first) owner->Complete(calls[i], {first, result}, answer);
  }
  for (const v1::Frame* frame : {unseen, unseen_page}) {
    if (frame != nullptr) Show(*frame, *calls.rbegin(), message);
  }
}

void Toolbox::Show(const v1::Frame& frame, const v1::ToolCall& last,
                   v1::MessageAdded& message) const {
  v1::ToolResult& answer = *message.mutable_tool_results()->rbegin();
  const Toolset* owner = OwnerOf(last);
  const bool fits = owner != nullptr ? owner->MayShow(last, frame) : !frame.of_page();
  if (fits && (!answer.is_error() || (owner != nullptr && owner->MayShowInError()))) {
    *answer.add_parts() = ImagePart(frame);
    return;
  }
  if (!fits) *message.add_parts() = TextPart(frame.of_page() ? "The page:" : "The whole screen:");
  *message.add_parts() = ImagePart(frame);
}

}  // namespace steadyhand::planner
