#include "clients/cli/prompt.h"

#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/base/files.h"
#include "services/lib/base/text.h"
#include "services/lib/process/child.h"

namespace steadyhand::cli {
namespace {

// A terminal drops what is typed beyond this, without a word.
constexpr size_t kLongestTypedLine = 4095;

void Say(absl::string_view text) { WriteAll(STDERR_FILENO, text).IgnoreError(); }

// A job in the background that reads its terminal is stopped.
bool PersonIsThere() {
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return isatty(STDIN_FILENO) == 1 && isatty(STDERR_FILENO) == 1 &&
         (foreground < 0 || foreground == getpgrp());
}

// Nothing at the end of the input, or after a stop request.
std::optional<std::string> ReadTypedLine(const std::string& question, const std::stop_token& stop) {
  // What was typed before the question was asked is no answer to it.
  tcflush(STDIN_FILENO, TCIFLUSH);
  Say(question);
  std::string line;
  while (!stop.stop_requested() && PersonIsThere()) {
    if (!process::AwaitReadable(STDIN_FILENO, absl::Milliseconds(50))) continue;
    char byte = 0;
    if (!PersonIsThere() || read(STDIN_FILENO, &byte, 1) != 1) break;
    if (byte == '\n') return line;
    if (line.size() < kLongestTypedLine) line += byte;
  }
  // Nor may half an answer reach the shell.
  if (PersonIsThere()) tcflush(STDIN_FILENO, TCIFLUSH);
  Say("\n");
  return std::nullopt;
}

absl::StatusOr<v1::Response> ParseTypedLine(const v1::OpenWait& wait, absl::string_view line) {
  if (line.size() >= kLongestTypedLine) {
    return absl::InvalidArgumentError("That is too long for a terminal. Ctrl-D shows another way.");
  }
  const std::string text = ToValidUtf8(absl::StripAsciiWhitespace(line));
  const std::string word = absl::AsciiStrToLower(text);
  v1::Response response;
  if (AsksForText(wait) ? text.empty() : word == "n" || word == "no") {
    response.set_decision(v1::DECISION_NO);
  } else if (wait.kind() == v1::WAIT_KIND_FOLLOW_UP) {
    response.add_goals()->set_task(text);
  } else if (AsksForText(wait)) {
    response.set_text(text);
  } else if (word == "y" || word == "yes") {
    response.set_decision(v1::DECISION_YES);
  } else {
    return absl::InvalidArgumentError("Type yes or no, or Ctrl-D to leave it to somebody else.");
  }
  return response;
}

}  // namespace

Prompt::Prompt(const Planner& planner, Location location, std::string session, v1::OpenWait wait,
               bool described)
    : planner_(planner),
      location_(std::move(location)),
      session_(std::move(session)),
      wait_(std::move(wait)),
      thread_([this, described](const std::stop_token& stop) { Attend(described, stop); }) {}

void Prompt::Attend(bool described, const std::stop_token& stop) const {
  // A watch begins with the past, whose waits are over.
  v1::GetSessionRequest request;
  request.set_name(session_);
  const auto now = rpc::Call(planner_.stub(), &Planner::Stub::GetSession, request, {.stop = stop});
  if (stop.stop_requested() ||
      (now.ok() && std::ranges::count(now->waits(), wait_.id(), &v1::OpenWait::id) == 0)) {
    return;
  }
  const bool present = PersonIsThere();
  if (!described || (present && isatty(STDOUT_FILENO) == 0)) Say(Describe(wait_));
  if (present && (AskPerson(stop) || stop.stop_requested())) return;
  Say(HowToRespond(session_, wait_, location_));
}

bool Prompt::AskPerson(const std::stop_token& stop) const {
  while (const std::optional<std::string> line = ReadTypedLine(QuestionFor(wait_), stop)) {
    const absl::StatusOr<v1::Response> response = ParseTypedLine(wait_, *line);
    if (!response.ok()) {
      Note(response.status().message());
      continue;
    }
    v1::RespondRequest request;
    request.set_name(session_);
    request.set_wait_id(wait_.id());
    *request.mutable_response() = *response;
    request.set_request_id(RequestIdOr(""));
    const absl::Status sent =
        planner_.Call(&Planner::Stub::Respond, request, {.stop = stop}).status();
    if (sent.ok()) return true;
    Note(absl::StrCat("Cannot respond: ", sent.message()));
    if (!IsTransient(sent) && !absl::IsInvalidArgument(sent)) break;
  }
  return false;
}

absl::Status Confirm(const std::string& deed) {
  if (!PersonIsThere()) {
    return absl::InvalidArgumentError("this would " + deed + ". To do so, pass --yes");
  }
  const std::string line = ReadTypedLine("This will " + deed + ". Go on? [y/N] ", {}).value_or("");
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(line));
  return word == "y" || word == "yes" ? absl::OkStatus() : absl::CancelledError("nothing was done");
}

}  // namespace steadyhand::cli
