#pragma once

#include <list>
#include <memory>
#include <optional>
#include <random>
#include <stop_token>
#include <string>
#include <vector>

#include "services/executor/computer/computer.h"
#include "services/executor/x11/x11.h"
#include "services/lib/process/child.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

// Actions, from text format or from their parts.
v1::Action Action(const std::string& text_format);
v1::Action Type(const std::string& text);
v1::Action Press(const std::string& chord);
v1::Action Click(int x, int y);

// ASCII mixed with accented, Greek, Cyrillic and CJK letters and emoji, on one line.
std::string RandomText(std::mt19937& random, int characters);

// A decoded screenshot.
struct Picture {
  explicit Picture(const executor::Performed& performed);
  // As 0xRRGGBB.
  uint32_t At(int x, int y) const;

  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;
};

MATCHER_P2(Ended, outcome, words, "") {
  *result_listener << arg.result.ShortDebugString();
  return arg.result.outcome() == outcome && arg.result.message().find(words) != std::string::npos;
}

// A `Computer` on a 1280x800 Xvfb of its own, under openbox.
class DesktopTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  void StartDisplay(const std::vector<std::string>& server_flags = {});
  void StartWindowManager();
  void Connect();

  executor::Performed Try(const v1::Action& action, const std::stop_token& stop = {});
  // Ends the test unless the action is done.
  executor::Performed Do(const v1::Action& action);
  // Asks the action to stop as soon as `condition` holds.
  executor::Performed StopWhen(const v1::Action& action, absl::FunctionRef<bool()> condition);

  process::Command OnDisplay(std::vector<std::string> arguments) const;
  // Runs a tool to its end, and returns its output.
  std::string RunTool(std::vector<std::string> arguments) const;
  executor::Performed TryLaunch(std::vector<std::string> arguments, absl::Duration window_timeout,
                                const std::stop_token& stop = {});
  // Starts an application and waits for its window.
  void Launch(std::vector<std::string> arguments);
  void LaunchChromium(const std::string& url);

  std::string PathOf(const std::string& name) const { return folder_.path() / name; }
  // A file's content once that is `expected`, or as it is when patience runs out.
  std::string AwaitFile(const std::string& name, const std::string& expected) const;

  void StartLogger(const std::vector<std::string>& flags = {});
  // The logger's lines that start with `prefix`, so far.
  std::vector<std::string> LoggedSoFar(const std::string& prefix) const;
  // The same, once it has read all input.
  std::vector<std::string> Logged(const std::string& prefix);
  // The text that the logger has received, as `Quote` writes it.
  std::string LoggedText();

  TempDir folder_;
  std::optional<process::Child> server_;
  // The window manager, and then the applications.
  std::list<process::Child> programs_;
  // The one of them that has to be given time to end.
  process::Child* chromium_ = nullptr;
  executor::X11Options options_;
  executor::ViewSettings view_;
  std::unique_ptr<executor::Computer> computer_;
};

}  // namespace steadyhand::testing
