#include <iostream>

#include <absl/strings/str_cat.h>

#include "clients/cli/action_words.h"
#include "clients/cli/describe.h"
#include "clients/cli/drive.h"
#include "clients/cli/interrupts.h"
#include "clients/cli/outcomes.h"
#include "clients/cli/record.h"
#include "clients/cli/screenshot.h"
#include "clients/cli/target_words.h"
#include "clients/cli/terminal.h"
#include "clients/cli/turn.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/utf8.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/file_limits.h"

namespace steadyhand::cli {
namespace {

template <typename Request>
absl::StatusOr<Request> RequestWithActions(const ActOptions& options) {
  Request request;
  if (!options.file.empty()) {
    RETURN_IF_ERROR(config::ReadProtoFile(InputPath(options.file), request));
  }
  if (!request.name().empty() || !request.request_id().empty()) {
    return absl::InvalidArgumentError(
        options.file + ": give the name as SESSION and the id as --request-id, not in the file");
  }
  ASSIGN_OR_RETURN(const std::vector<v1::Action> actions, ParseActions(options.words));
  request.mutable_actions()->Add(actions.begin(), actions.end());
  return request;
}

void AddClaim(const ActOptions& options, v1::Done& done) {
  if (!options.summary.empty()) done.set_summary(options.summary);
  for (const std::string& flag : options.file_checks) {
    const size_t equals = flag.find('=');
    v1::FileCheck& check = *done.add_checks()->mutable_file();
    check.set_path(flag.substr(0, equals));
    if (equals != std::string::npos) check.mutable_content()->set_equals(flag.substr(equals + 1));
  }
  for (const std::string& command : options.command_checks) {
    done.add_checks()->mutable_command()->set_run(command);
  }
}

// Only the first action with cells or texts, since it is likely to change the scene itself.
bool PinScene(const std::string& scene, Actions& actions) {
  for (v1::Action& action : actions) {
    if (action.has_preview() && PinScene(scene, *action.mutable_preview()->mutable_actions()))
      return true;
    if (!HasNamedTarget(action)) continue;
    for (v1::Target* target : MutableTargets(action)) {
      if (!target->has_point()) target->set_scene(scene);
    }
    return true;
  }
  return false;
}

absl::StatusOr<v1::ActRequest> MakeActRequest(const ActOptions& options) {
  ASSIGN_OR_RETURN(v1::ActRequest request, RequestWithActions<v1::ActRequest>(options));
  if (!options.note.empty()) request.set_note(options.note);
  if (options.done) AddClaim(options, *request.mutable_done());
  if (!options.seen.empty()) {
    ASSIGN_OR_RETURN(const std::string png, ReadFile(options.seen));
    request.set_frame_sha256(Sha256Hex(png));
  }
  if (!options.scene.empty() && !PinScene(options.scene, *request.mutable_actions())) {
    return absl::InvalidArgumentError(
        "--scene needs an action with a cell or a text as its target");
  }
  request.set_omit_image(options.screenshot.empty());
  if (!options.screenshot.empty()) {
    if (options.screenshot == "-") {
      return absl::InvalidArgumentError("--screenshot takes a file: the results go to the output");
    }
    RETURN_IF_ERROR(CheckImagePath(options.screenshot));
    EndWithPicture(request);
  }
  if (!request.actions().empty() || request.has_done()) return request;
  return absl::InvalidArgumentError("say what to do: actions, -f, --screenshot or --done");
}

absl::Status SaveLastFrame(const ActOptions& options, const v1::ActResponse& response) {
  const int last = LastWithFrame(response);
  if (last < 0) return absl::NotFoundError("no action gave one");
  const v1::Frame& frame = PictureOf(response.results(last));
  std::string png = response.image();
  if (png.empty()) {
    ASSIGN_OR_RETURN(const Target target, options.turn.location.FindRecorder());
    ASSIGN_OR_RETURN(png, FetchBlob(Recorder(target), frame.image()));
  }
  RETURN_IF_ERROR(SaveImage(options.screenshot, png));
  if (options.turn.json) return absl::OkStatus();
  std::cout << Printable(absl::StrCat("Saved:   ", options.screenshot, ", ", Describe(frame.size()),
                                      ", showing ", Describe(frame.native_size()),
                                      " pixels of the ", frame.of_page() ? "page\n" : "screen\n"));
  return absl::OkStatus();
}

absl::Status ShowAnswer(const ActOptions& options, const Actions& actions,
                        v1::ActResponse response) {
  response.clear_image();
  if (options.turn.json) return PrintJson(response);
  std::cout << Format(actions, response);
  return absl::OkStatus();
}

template <typename Method, typename Request>
absl::StatusOr<ExitCode> PassControls(const ActOptions& options, Method method,
                                      const Request& request) {
  const Interrupts interrupts;
  ASSIGN_OR_RETURN(const Turn turn, Turn::Begin(options.turn));
  ASSIGN_OR_RETURN(const v1::Session session, turn.Take(method, request, interrupts.first()));
  if (options.turn.json) {
    RETURN_IF_ERROR(PrintJson(session));
  } else {
    std::cout << Printable(absl::StrCat(
        session.controller().empty() ? "Nobody" : session.controller(), " has the controls of ",
        session.name(), session.controller().empty() ? " any more.\n" : ".\n"));
  }
  return ExitCode::kSucceeded;
}

}  // namespace

absl::StatusOr<ExitCode> Act(const ActOptions& options) {
  ASSIGN_OR_RETURN(v1::ActRequest request, MakeActRequest(options));
  std::optional<std::string> own_screen;
  if (!options.own_screen.empty()) {
    ASSIGN_OR_RETURN(own_screen, ReadFile(InputPath(options.own_screen), kMaxSessionFileBytes));
  }
  const Interrupts interrupts;
  ASSIGN_OR_RETURN(const Turn turn, Turn::Begin(options.turn));
  if (own_screen) RETURN_IF_ERROR(turn.Attach(*std::move(own_screen), request, interrupts.first()));
  ASSIGN_OR_RETURN(const v1::ActResponse response,
                   turn.Take(&Planner::Stub::Act, request, interrupts.first()));
  RETURN_IF_ERROR(ShowAnswer(options, request.actions(), response));
  // The exit code must go on saying what became of the actions, or a script would repeat them.
  if (!options.screenshot.empty()) {
    const absl::Status saved = SaveLastFrame(options, response);
    if (!saved.ok()) Note(absl::StrCat("No screenshot was saved: ", saved.message()));
  }
  return ExitCodeOf(response, request.has_done());
}

absl::StatusOr<ExitCode> TakeControls(const ActOptions& options) {
  return PassControls(options, &Planner::Stub::TakeControls, v1::TakeControlsRequest());
}

absl::StatusOr<ExitCode> SendInput(const ActOptions& options) {
  ASSIGN_OR_RETURN(auto request, RequestWithActions<v1::SendInputRequest>(options));
  if (request.actions().empty()) return absl::InvalidArgumentError("give actions, or -f");
  const Interrupts interrupts;
  ASSIGN_OR_RETURN(const Turn turn, Turn::Begin(options.turn));
  ASSIGN_OR_RETURN(const v1::ActResponse response,
                   turn.Take(&Planner::Stub::SendInput, request, interrupts.first()));
  for (v1::Action& action : *request.mutable_actions()) {
    if (!action.has_type_text()) continue;
    v1::TypeText& typing = *action.mutable_type_text();
    typing.set_masked_characters(static_cast<int>(CountCharacters(typing.text())));
    typing.clear_text();
  }
  RETURN_IF_ERROR(ShowAnswer(options, request.actions(), response));
  return ExitCodeOf(response, /*claims=*/false);
}

absl::StatusOr<ExitCode> ReturnControls(const ActOptions& options) {
  v1::ReturnControlsRequest request;
  request.set_note(options.note);
  return PassControls(options, &Planner::Stub::ReturnControls, request);
}

}  // namespace steadyhand::cli
