#include "services/planner/loop/errands.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

namespace steadyhand::planner {
namespace {

v1::Call& NewErrand(v1::Event& event, v1::Errand purpose) {
  event.mutable_batch_proposed()->set_errand(purpose);
  return *event.mutable_batch_proposed()->add_calls();
}

// A new shell starts in the home. The redirection keeps any name from being read as an option.
std::string PrintCommand(absl::string_view path) {
  return absl::StrCat("cat <'",
                      absl::StrReplaceAll(absl::StripPrefix(path, "~/"), {{"'", R"('\'')"}}), "'");
}

}  // namespace

v1::Event SetUpErrand(const v1::SessionSpec& spec) {
  v1::Event event;
  v1::Call& call = NewErrand(event, v1::ERRAND_SET_UP);
  for (const v1::InputFile& input : spec.inputs()) {
    v1::PutFile& put = *call.add_actions()->mutable_put_file();
    put.set_path(input.path());
    *put.mutable_content() = input.content();
  }
  for (const v1::Launch& launch : spec.desktop().applications()) {
    *call.add_actions()->mutable_launch() = launch;
  }
  call.add_actions()->mutable_screenshot();
  return event;
}

v1::Event LookErrand() {
  v1::Event event;
  NewErrand(event, v1::ERRAND_LOOK).add_actions()->mutable_screenshot();
  return event;
}

v1::Event VerifyErrand(const v1::Goal& goal) {
  v1::Event event;
  v1::Call& call = NewErrand(event, v1::ERRAND_VERIFY);
  call.add_actions()->mutable_screenshot();
  for (const v1::Check& check : goal.checks()) {
    if (check.has_question()) continue;
    v1::Shell& shell = *call.add_actions()->mutable_shell();
    // The model may have left functions, aliases or another folder in the old one.
    shell.set_restart(true);
    if (check.has_file()) {
      shell.set_command(PrintCommand(check.file().path()));
      shell.mutable_timeout()->set_seconds(30);
    } else {
      shell.set_command(check.command().run());
      *shell.mutable_timeout() = check.command().timeout();
    }
  }
  return event;
}

v1::Event CollectErrand(const v1::SessionSpec& spec) {
  v1::Event event;
  v1::Call& call = NewErrand(event, v1::ERRAND_COLLECT);
  for (const v1::OutputFile& output : spec.outputs()) {
    call.add_actions()->mutable_get_file()->set_path(output.path());
  }
  return event;
}

}  // namespace steadyhand::planner
