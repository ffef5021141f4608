#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "services/executor/desktop/desktop.h"
#include "services/executor/vnc/vnc.h"
#include "services/lib/base/text.h"
#include "services/lib/process/child.h"
#include "tests/integration/faults/rig/tcp_proxy.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

inline constexpr absl::Duration kStagePatience = absl::Seconds(60);

// Runs a program to its end and returns its output, or throws.
std::string RunTool(std::vector<std::string> arguments);

// A 1024x768 display with one application on it, which fills it with `kBackground` and writes down
// its input as input-logger does. A stage changes and reads the display without a `Desktop`.
class Stage {
 public:
  static constexpr image::Size kSize = {1024, 768};
  static constexpr uint32_t kBackground = 0x3060A0;

  // Where backends may differ.
  struct Abilities {
    bool any_character = true;
    executor::Button last_button = executor::Button::kForward;
    bool shares_clipboard = false;
    bool unicode_clipboard = false;
  };

  virtual ~Stage() = default;

  virtual std::unique_ptr<executor::Desktop> Connect() = 0;
  // As the live screen does.
  virtual std::unique_ptr<executor::DesktopView> OpenView(executor::Desktop& desktop) = 0;
  // Ends the desktop's connection without warning, and then has a new one made.
  virtual void Interrupt(std::unique_ptr<executor::Desktop>& desktop) = 0;

  virtual void Resize(image::Size size) = 0;
  // The application may get no more input afterwards.
  virtual void Paint(image::Rect area, uint32_t colour) = 0;
  // Makes the application slow to read its input.
  virtual void MakeBusy() = 0;
  // As an application does, if `shares_clipboard`.
  virtual void Copy(const std::string& /*text*/) {}
  virtual std::string Paste() { return ""; }

  // The application's lines that start with `prefix`, without the text that a key typed.
  std::vector<std::string> Lines(const std::string& prefix) const;
  // The same, once there are `count` of them or patience has run out.
  std::vector<std::string> AwaitLines(const std::string& prefix, size_t count) const;
  // All that was typed, as `Quote` writes it, once it is as long as `expected`.
  std::string AwaitText(const std::string& expected) const;
  void ForgetLog();

  Abilities abilities;

 protected:
  std::filesystem::path log_;

 private:
  std::vector<std::string> WholeLines() const;

  size_t forgotten_bytes_ = 0;
};

// One whose server is reached through a proxy, which can fail.
class VncStage : public virtual Stage {
 public:
  std::unique_ptr<executor::Desktop> Connect() override { return Must(TryToConnect()); }
  std::unique_ptr<executor::DesktopView> OpenView(executor::Desktop& desktop) override;
  void Interrupt(std::unique_ptr<executor::Desktop>& desktop) override;

  absl::StatusOr<std::unique_ptr<executor::VncDesktop>> TryToConnect() const;

  executor::VncOptions options = {.reply_timeout = kStagePatience};
  std::atomic<Link> link = Link::kUp;
  // How often the proxy has found the link refusing, which is once or twice for a connection.
  std::atomic<int> refusals = 0;

 protected:
  // Starts the proxy, and points the options at it.
  void Aim(int server_port);

 private:
  std::optional<TcpProxy> proxy_;
};

// A folder with "password", and by QEMU's names the files of a CA, a server at 127.0.0.1 and a
// client: "ca-cert.pem", "server-cert.pem", "server-key.pem" and so on.
class Credentials {
 public:
  static constexpr char kPassword[] = "s3cret $";

  Credentials();
  std::string Path(const std::string& name) const { return folder_.path() / name; }

 private:
  TempDir folder_;
};

}  // namespace steadyhand::testing
