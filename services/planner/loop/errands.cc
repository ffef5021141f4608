#include "services/planner/loop/errands.h"

#include <absl/strings/strip.h>

#include "services/lib/base/shell_word.h"
#include "services/planner/models/enabled_tools.h"

namespace steadyhand::planner {
namespace {

v1::Call& NewErrand(v1::Event& event, v1::Errand purpose) {
  event.mutable_batch_proposed()->set_errand(purpose);
  return *event.mutable_batch_proposed()->add_calls();
}

void AddLook(v1::Call& call, const v1::SessionSpec& spec) {
  if (HasTool(spec, v1::TOOL_BROWSER) && !OperatesDesktop(spec)) {
    call.add_actions()->mutable_browser()->mutable_screenshot();
  } else {
    call.add_actions()->mutable_screenshot();
  }
}

void AddReading(v1::Call& call, const v1::PageCheck& page) {
  v1::BrowserAction& browser = *call.add_actions()->mutable_browser();
  if (!page.selector().empty()) {
    browser.mutable_read_text()->mutable_root()->set_selector(page.selector());
  } else if (page.has_text()) {
    browser.mutable_read_text();
  } else {
    browser.mutable_list_tabs();
  }
}

// A new shell starts in the home. The redirection keeps any name from being read as an option.
std::string PrintCommand(absl::string_view path) {
  return "cat <" + ShellWord(absl::StripPrefix(path, "~/"));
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
  if (!spec.desktop().clipboard().empty()) {
    call.add_actions()->mutable_write_clipboard()->set_text(spec.desktop().clipboard());
  }
  for (const v1::Launch& launch : spec.desktop().applications()) {
    *call.add_actions()->mutable_launch() = launch;
  }
  if (!spec.browser().entry_url().empty()) {
    call.add_actions()->mutable_browser()->mutable_navigate()->set_to(v1::DESTINATION_ENTRY);
  }
  AddLook(call, spec);
  return event;
}

v1::Event LookErrand(const v1::SessionSpec& spec) {
  v1::Event event;
  AddLook(NewErrand(event, v1::ERRAND_LOOK), spec);
  return event;
}

v1::Event LookErrand(bool at_page, const std::string& tab_id) {
  v1::Event event;
  v1::Action& look = *NewErrand(event, v1::ERRAND_LOOK).add_actions();
  if (at_page) {
    look.mutable_browser()->set_tab_id(tab_id);
    look.mutable_browser()->mutable_screenshot();
  } else {
    look.mutable_screenshot();
  }
  return event;
}

v1::Event VerifyErrand(const v1::SessionSpec& spec, const v1::Goal& goal) {
  v1::Event event;
  v1::Call& call = NewErrand(event, v1::ERRAND_VERIFY);
  AddLook(call, spec);
  for (const v1::Check& check : goal.checks()) {
    if (check.has_page()) AddReading(call, check.page());
    if (check.has_question() || check.has_page()) continue;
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
