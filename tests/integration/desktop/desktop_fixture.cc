#include "tests/integration/desktop/desktop_fixture.h"

#include <png.h>

#include <array>
#include <thread>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/text_format.h>

#include "services/lib/base/files.h"
#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/time.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(60);

std::string Utf8(char32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<uint8_t, 4> kLeads = {0x00, 0xC0, 0xE0, 0xF0};
  std::string bytes(1, static_cast<char>(kLeads[tail] | code >> 6 * tail));
  for (int i = tail - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
  return bytes;
}

executor::Performed MustBeDone(executor::Performed performed) {
  if (performed.result.outcome() != v1::OUTCOME_DONE)
    throw std::runtime_error(performed.result.ShortDebugString());
  return performed;
}

}  // namespace

v1::Action Action(const std::string& text_format) {
  v1::Action action;
  if (!google::protobuf::TextFormat::ParseFromString(text_format, &action))
    throw std::runtime_error("not an action: " + text_format);
  return action;
}

v1::Action Type(const std::string& text) {
  v1::Action action;
  action.mutable_type_text()->set_text(text);
  return action;
}

v1::Action Press(const std::string& chord) {
  v1::Action action;
  for (const std::string& name : Must(keys::SplitChord(chord)))
    action.mutable_press_keys()->add_keys(name);
  return action;
}

v1::Action Click(int x, int y) {
  v1::Action action;
  v1::Point& point = *action.mutable_click()->mutable_target()->mutable_point();
  point.set_x(x);
  point.set_y(y);
  return action;
}

std::string RandomText(std::mt19937& random, int characters) {
  constexpr std::array<std::pair<char32_t, char32_t>, 8> kRanges = {{{0x20, 0x7E},
                                                                     {0x20, 0x7E},
                                                                     {0xBF, 0xFF},
                                                                     {0x100, 0x17F},
                                                                     {0x3B1, 0x3C9},
                                                                     {0x410, 0x44F},
                                                                     {0x4E00, 0x9FA5},
                                                                     {0x1F600, 0x1F64F}}};
  std::string text;
  for (int i = 0; i < characters; ++i) {
    const auto [first, last] = kRanges[random() % kRanges.size()];
    text += Utf8(first + random() % (last - first + 1));
  }
  return text;
}

Picture::Picture(const executor::Performed& performed) {
  if (!performed.picture) throw std::runtime_error("no picture: " + performed.result.message());
  const std::string& bytes = performed.picture->data();
  png_image png = {.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0)
    throw std::runtime_error(png.message);
  png.format = PNG_FORMAT_RGB;
  width = static_cast<int>(png.width);
  height = static_cast<int>(png.height);
  rgb.resize(size_t{3} * width * height);
  if (png_image_finish_read(&png, nullptr, rgb.data(), 0, nullptr) == 0)
    throw std::runtime_error(png.message);
}

uint32_t Picture::At(int x, int y) const {
  const size_t first = 3 * (static_cast<size_t>(y) * width + x);
  return rgb.at(first) << 16 | rgb.at(first + 1) << 8 | rgb.at(first + 2);
}

void DesktopTest::SetUp() {
  StartDisplay();
  Connect();
  StartWindowManager();
}

void DesktopTest::TearDown() {
  if (chromium_ != nullptr) chromium_->Stop(SIGTERM, absl::Seconds(10));
  computer_.reset();
  programs_.clear();
  if (server_) server_->Stop(SIGTERM, absl::Seconds(10));
}

void DesktopTest::StartDisplay(const std::vector<std::string>& server_flags) {
  programs_.clear();
  if (server_) server_->Stop(SIGTERM, absl::Seconds(10));
  process::Pipe pipe = Must(process::Pipe::Open());
  process::Command command = {
      .arguments = {"Xvfb", "-displayfd", "3", "-screen", "0", "1280x800x24", "-noreset",
                    "-nolisten", "tcp", "-extension", "GLX"},
      .descriptors = {{3, pipe.write_end.get()}}};
  command.arguments.insert(command.arguments.end(), server_flags.begin(), server_flags.end());
  server_ = Must(process::Child::Start(command));
  pipe.write_end.Reset();
  options_.display = ":";
  for (char digit = 0; digit != '\n';) {
    if (!process::AwaitReadable(pipe.read_end.get(), kPatience) ||
        read(pipe.read_end.get(), &digit, 1) != 1) {
      throw std::runtime_error("Xvfb did not start");
    }
    if (digit != '\n') options_.display += digit;
  }
}

void DesktopTest::StartWindowManager() {
  programs_.push_back(Must(process::Child::Start(
      OnDisplay({"openbox", "--sm-disable", "--startup", "touch " + PathOf("openbox")}))));
  ASSERT_TRUE(Eventually([&] { return std::filesystem::remove(PathOf("openbox")); }));
}

void DesktopTest::Connect() {
  computer_ = std::make_unique<executor::Computer>(Must(executor::ConnectToX11(options_)));
}

executor::Performed DesktopTest::Try(const v1::Action& action, const std::stop_token& stop) {
  return computer_->Perform(action, view_, stop);
}

executor::Performed DesktopTest::Do(const v1::Action& action) { return MustBeDone(Try(action)); }

executor::Performed DesktopTest::StopWhen(const v1::Action& action,
                                          absl::FunctionRef<bool()> condition) {
  std::stop_source stop;
  const std::jthread stopper([&] {
    EXPECT_TRUE(Eventually(condition));
    stop.request_stop();
  });
  return Try(action, stop.get_token());
}

process::Command DesktopTest::OnDisplay(std::vector<std::string> arguments) const {
  return {.arguments = std::move(arguments),
          .environment = {{"DISPLAY", options_.display},
                          {"HOME", folder_.path()},
                          {"TMPDIR", folder_.path()},
                          {"PATH", process::CurrentEnvironment()["PATH"]},
                          {"LANG", "C.UTF-8"},
                          {"DBUS_SESSION_BUS_ADDRESS", "disabled:"},
                          {"GSETTINGS_BACKEND", "memory"},
                          {"NO_AT_BRIDGE", "1"},
                          {"XCOMPOSEFILE", "/dev/null"}}};
}

std::string DesktopTest::RunTool(std::vector<std::string> arguments) const {
  const process::Finished finished = Must(process::Run(OnDisplay(std::move(arguments)), kPatience));
  EXPECT_EQ(finished.status, 0) << finished.output;
  return finished.output;
}

executor::Performed DesktopTest::TryLaunch(std::vector<std::string> arguments,
                                           absl::Duration window_timeout,
                                           const std::stop_token& stop) {
  v1::Launch launch;
  *launch.mutable_window_timeout() = ToProto(window_timeout);
  const auto start = [&] {
    programs_.push_back(Must(process::Child::Start(OnDisplay(std::move(arguments)))));
    return MakeResult(v1::OUTCOME_DONE);
  };
  return computer_->Launch(launch, start, view_, stop);
}

void DesktopTest::Launch(std::vector<std::string> arguments) {
  MustBeDone(TryLaunch(std::move(arguments), kPatience));
}

void DesktopTest::LaunchChromium(const std::string& url) {
  std::vector<std::string> arguments = {"chromium",
                                        "--kiosk",
                                        "--test-type",
                                        "--disable-gpu",
                                        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
                                        "--disable-quic",
                                        "--no-first-run",
                                        "--disable-background-networking",
                                        "--disable-component-update",
                                        "--disable-sync",
                                        "--disable-dev-shm-usage",
                                        "--password-store=basic",
                                        "--no-proxy-server",
                                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                                        "--user-data-dir=" + PathOf("profile"),
                                        url};
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");
  Launch(arguments);
  chromium_ = &programs_.back();
}

std::string DesktopTest::AwaitFile(const std::string& name, const std::string& expected) const {
  std::string content;
  Eventually([&] {
    content = ReadFile(PathOf(name)).value_or("");
    return content == expected;
  });
  return content;
}

void DesktopTest::StartLogger(const std::vector<std::string>& flags) {
  std::vector<std::string> arguments = {ProgramPath("input-logger"), "--log", PathOf("log")};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  std::filesystem::remove(PathOf("log"));
  programs_.push_back(Must(process::Child::Start(OnDisplay(arguments))));
  ASSERT_TRUE(Eventually([&] { return !LoggedSoFar("ready").empty(); }));
}

std::vector<std::string> DesktopTest::LoggedSoFar(const std::string& prefix) const {
  const std::string log = ReadFile(PathOf("log")).value_or("");
  std::vector<std::string> lines = absl::StrSplit(log, '\n', absl::SkipEmpty());
  std::erase_if(lines, [&](const std::string& line) { return !absl::StartsWith(line, prefix); });
  return lines;
}

std::vector<std::string> DesktopTest::Logged(const std::string& prefix) {
  // A wait ends with a ping, which the logger answers after the input before it.
  executor::ViewSettings patient;
  patient.settle.mutable_quiet()->Clear();
  *patient.settle.mutable_timeout() = ToProto(kPatience);
  MustBeDone(computer_->Perform(Action("wait {}"), patient, {}));
  return LoggedSoFar(prefix);
}

std::string DesktopTest::LoggedText() {
  std::string text;
  for (const std::string& line : Logged("key-down")) {
    const size_t start = line.find('"') + 1;
    text += line.substr(start, line.size() - start - 1);
  }
  return '"' + text + '"';
}

}  // namespace steadyhand::testing
