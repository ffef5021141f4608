#include "tests/integration/contract/x_stages.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/executor/x11/x11.h"
#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {

XStage::~XStage() {
  // A server that is killed leaves its socket behind.
  if (!programs_.empty()) programs_.front().Stop(SIGTERM, absl::Seconds(10));
}

void XStage::Start(std::vector<std::string> server) {
  process::Pipe pipe = Must(process::Pipe::Open());
  server.insert(server.end(),
                {"-displayfd", "3", "-noreset", "-nolisten", "tcp", "-extension", "GLX"});
  programs_.push_back(Must(
      process::Child::Start({.arguments = server, .descriptors = {{3, pipe.write_end.get()}}})));
  pipe.write_end.Reset();
  for (char digit = ':'; digit != '\n';) {
    display_ += digit;
    if (!process::AwaitReadable(pipe.read_end.get(), kStagePatience) ||
        read(pipe.read_end.get(), &digit, 1) != 1) {
      throw std::runtime_error(server.front() + " did not start");
    }
  }
  log_ = folder_.path() / "log";
  abilities.shares_clipboard = true;
  StartLogger({});
}

std::vector<std::string> XStage::OnDisplay(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"env", "LC_ALL=C.UTF-8", "DISPLAY=" + display_});
  return arguments;
}

void XStage::StartLogger(std::vector<std::string> flags) {
  const size_t earlier = Lines("ready").size();
  flags.insert(flags.begin(), {ProgramPath("input-logger"), "--log", log_});
  programs_.push_back(Must(process::Child::Start({OnDisplay(flags)})));
  if (AwaitLines("ready", earlier + 1).size() == earlier)
    throw std::runtime_error("input-logger did not start");
}

void XStage::Resize(image::Size size) {
  RunTool(OnDisplay({"xrandr", "--size", absl::StrCat(size.width, "x", size.height)}));
}

void XStage::Paint(image::Rect area, uint32_t colour) {
  // The window reaches above the area by its bars, which are 64 pixels high.
  StartLogger({"--background", absl::StrFormat("%06x", colour), "--geometry",
               absl::StrFormat("%dx%d+%d+%d", area.width, area.height + 64, area.x, area.y - 64)});
}

void XStage::MakeBusy() { StartLogger({"--key-delay-ms", "1"}); }

void XStage::Copy(const std::string& text) {
  const std::string file = folder_.path() / "copied";
  Must(WriteFile(file, text));
  programs_.push_back(Must(
      process::Child::Start({OnDisplay({"xclip", "-quiet", "-selection", "clipboard", file})})));
}

std::string XStage::Paste() {
  return RunTool(OnDisplay({"xclip", "-out", "-selection", "clipboard"}));
}

XvfbStage::XvfbStage() {
  Start({"Xvfb", "-screen", "0", "1024x768x24"});
  abilities.unicode_clipboard = true;
}

std::unique_ptr<executor::Desktop> XvfbStage::Connect() {
  return Must(executor::ConnectToX11({.display = display_, .reply_timeout = kStagePatience}));
}

std::unique_ptr<executor::DesktopView> XvfbStage::OpenView(executor::Desktop& /*desktop*/) {
  return Must(executor::ConnectToX11({.display = display_, .only_looks = true}));
}

void XvfbStage::Interrupt(std::unique_ptr<executor::Desktop>& desktop) {
  desktop.reset();
  desktop = Connect();
}

void XvfbStage::Resize(image::Size size) {
  RunTool(OnDisplay({"xrandr", "--output", "screen", "--off", "--fb",
                     absl::StrCat(size.width, "x", size.height)}));
}

TigerStage::TigerStage(const std::string& security) {
  const std::string obscured = folder_.path() / "passwd";
  RunTool(
      {"bash", "-c", R"(tigervncpasswd -f <"$0" >"$1")", credentials.Path("password"), obscured});
  const int port = Must(process::FreePort());
  Start({"Xtigervnc", "-geometry", "1024x768", "-depth", "24", "-interface", "127.0.0.1",
         "-rfbport", absl::StrCat(port), "-SecurityTypes", security, "-PasswordFile", obscured,
         "-X509Cert", credentials.Path("server-cert.pem"), "-X509Key",
         credentials.Path("server-key.pem"), "-UseBlacklist=0",
         // A second client would throw the first one off.
         "-NeverShared"});
  Aim(port);
  if (absl::StrContains(security, "Vnc")) options.password_file = credentials.Path("password");
  if (absl::StrContains(security, "X509")) options.ca_file = credentials.Path("ca-cert.pem");
  options.key_interval = absl::Microseconds(100);
  options.spare_keys = 4;
  abilities.last_button = executor::Button::kWheelRight;
}

}  // namespace steadyhand::testing
