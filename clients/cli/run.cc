#include "clients/cli/run.h"

#include <iostream>

#include <absl/strings/str_cat.h>

#include "clients/cli/connection.h"
#include "clients/cli/creation.h"
#include "clients/cli/files.h"
#include "clients/cli/follower.h"
#include "clients/cli/local_stacks.h"
#include "clients/cli/next_steps.h"
#include "clients/cli/record.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cli {
namespace {

constexpr absl::Duration kCancelPatience = absl::Seconds(10);

absl::Status Cancel(const Planner& planner, const std::string& name, Follower& follower,
                    const std::stop_token& stop) {
  Note("Cancelling the session. Ctrl-C again stops waiting for that.");
  v1::CancelSessionRequest request;
  request.set_name(name);
  request.set_reason("interrupted at the command line");
  request.set_request_id(RequestIdOr(""));
  const auto asked = planner.Call(&Planner::Stub::CancelSession, request, {kCancelPatience, stop});
  RETURN_IF_ERROR(Annotate(asked.status(), name + " may still be running"));
  if (follower.Follow(kCancelPatience, {.timeout = kCancelPatience, .stop = stop}).ok()) {
    return absl::OkStatus();
  }
  return absl::CancelledError(name + " has been asked to stop, and has not ended yet");
}

struct Services {
  Target planner;
  Target recorder;
};

absl::StatusOr<Services> FindServices(const Location& location, const RunOptions& options) {
  Services services;
  ASSIGN_OR_RETURN(services.planner, location.FindPlanner());
  if (!options.screenshots.empty() || !options.outputs.empty()) {
    ASSIGN_OR_RETURN(services.recorder, location.FindRecorder());
  }
  return services;
}

void ShowLink(const local::Stack& stack, const std::string& session, const RunOptions& options) {
  const std::string line = "Watch:   " + LinkTo(stack, session);
  if (options.json) {
    Note(line);
  } else {
    std::cout << line << '\n' << std::flush;
  }
}

// `own_stack` is null unless the run has started one.
absl::StatusOr<v1::Session> RunOn(const local::Stack* own_stack, const v1::SessionSpec& spec,
                                  const RunOptions& options, const Interrupts& interrupts) {
  const Location location =
      own_stack == nullptr ? options.location : Location{.dir = own_stack->folder().path()};
  ASSIGN_OR_RETURN(const Services services, FindServices(location, options));
  const Planner planner(services.planner);
  if (options.local) RETURN_IF_ERROR(CancelLeftovers(planner));
  RETURN_IF_ERROR(UploadInputs(planner, options.spec.inputs, interrupts.first()));
  ASSIGN_OR_RETURN(
      const v1::Session created,
      CreateSession(planner, spec, RequestIdOr(options.request_id), interrupts.first()));
  if (own_stack != nullptr) ShowLink(*own_stack, created.name(), options);
  Follower follower(planner, location, created.name(), options.json);
  absl::Status status = follower.Follow(
      options.reconnect_time, {.timeout = absl::InfiniteDuration(), .stop = interrupts.first()});
  if (absl::IsCancelled(status)) {
    status = Cancel(planner, created.name(), follower, interrupts.second());
  }
  RETURN_IF_ERROR(status);
  // The exit code must go on saying how the session ended, or a script would run it again.
  if (!options.outputs.empty()) {
    status = SaveOutputs(Recorder(services.recorder), follower.session().result(), options.outputs);
    if (!status.ok()) Note(absl::StrCat("Not all outputs were saved: ", status.message()));
  }
  if (!options.screenshots.empty()) {
    status = SaveScreenshots(Recorder(services.recorder), created.name(), options.screenshots);
    if (!status.ok()) Note(absl::StrCat("Not all screenshots were saved: ", status.message()));
  }
  return follower.session();
}

}  // namespace

absl::StatusOr<ExitCode> RunSession(
    const v1::SessionSpec& spec, const RunOptions& options, const Interrupts& interrupts,
    absl::FunctionRef<absl::StatusOr<ExitCode>(const v1::Session&)> report) {
  if (!options.screenshots.empty()) {
    RETURN_IF_ERROR(PrepareFolder(options.screenshots, "screenshots"));
  }
  if (!options.outputs.empty()) RETURN_IF_ERROR(PrepareFolder(options.outputs, "outputs"));
  std::unique_ptr<local::Stack> stack;
  if (options.local) {
    const Overlap overlap = options.request_id.empty() && !spec.has_routine()
                                ? Overlap::kUseAnotherFolder
                                : Overlap::kWaitForFirstFolder;
    ASSIGN_OR_RETURN(stack, StartOwnStack(options.stack, overlap, interrupts.first()));
  }
  ASSIGN_OR_RETURN(const v1::Session session, RunOn(stack.get(), spec, options, interrupts));
  absl::StatusOr<ExitCode> exit_code = report(session);
  if (stack != nullptr && options.keep && !interrupts.first().stop_requested()) {
    std::cout << std::flush;
    Note("The console stays up until Ctrl-C: " + LinkTo(*stack, session.name()));
    Pause(absl::InfiniteDuration(), interrupts.first());
  }
  return exit_code;
}

absl::Status PrintWithoutSecrets(v1::SessionSpec spec) {
  for (v1::Secret& secret : *spec.mutable_secrets()) secret.clear_value();
  if (spec.has_browser()) {
    v1::BrowserSettings& browser = *spec.mutable_browser();
    for (v1::Cookie& cookie : *browser.mutable_cookies()) cookie.clear_value();
    for (v1::OriginHeader& header : *browser.mutable_headers()) header.clear_value();
    if (browser.has_url_token()) browser.mutable_url_token()->clear_value();
  }
  return PrintJson(spec);
}

absl::StatusOr<ExitCode> Run(const RunOptions& options) {
  ASSIGN_OR_RETURN(const v1::SessionSpec spec, MakeSpec(options.spec));
  if (options.dry_run) {
    RETURN_IF_ERROR(PrintWithoutSecrets(spec));
    return ExitCode::kSucceeded;
  }
  const Interrupts interrupts;
  const auto report = [&](const v1::Session& session) -> absl::StatusOr<ExitCode> {
    if (options.json) {
      RETURN_IF_ERROR(PrintJson(session));
      return ExitCodeOf(session);
    }
    std::cout << NextSteps(session, {.location = options.location, .local = options.local})
              << std::flush;
    if (options.local)
      Note("To see this again: " + InvokedAs() + " history --local " + session.name());
    return ExitCodeOf(session);
  };
  return RunSession(spec, options, interrupts, report);
}

}  // namespace steadyhand::cli
