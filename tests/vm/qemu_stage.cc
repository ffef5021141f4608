#include "tests/vm/qemu_stage.h"

#include <sys/stat.h>

#include <fstream>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {

class Qemu {
 public:
  static Qemu& Booted() {
    static Qemu qemu;
    return qemu;
  }

  std::string MonitorCommand(const std::string& command) const {
    return absl::StrFormat("'%s' %d '%s'", SourcePath("tests/vm/monitor.sh").string(),
                           monitor_port_, command);
  }

  const TempDir folder;
  const std::filesystem::path commands = folder.path() / "port.in";
  const std::filesystem::path log = folder.path() / "port.out";
  const Credentials credentials;
  const int vnc_port = Must(process::FreePort());

 private:
  Qemu() {
    const std::filesystem::path guest = ProgramPath("../guest");
    const std::string here = folder.path();
    mkfifo(commands.c_str(), 0600);
    Must(WriteFile(log, ""));
    Must(WriteFile(here + "/disk", std::string(512, '\0')));
    // clang-format off
    process::Command command = {.arguments = {
        "qemu-system-x86_64", "-accel", "tcg", "-m", "192", "-nodefaults", "-no-reboot",
        "-kernel", guest / "vmlinuz", "-initrd", guest / "initramfs",
        "-append", "console=ttyS0 quiet panic=-1 nokaslr mitigations=off cryptomgr.notests no_timer_check",
        "-device", "VGA,addr=2", "-device", "virtio-tablet-pci",
        "-serial", "file:" + here + "/console", "-serial", "pipe:" + here + "/port",
        // Its overlay holds the snapshot.
        "-drive", "if=none,format=raw,snapshot=on,file=" + here + "/disk",
        "-monitor", absl::StrCat("tcp:127.0.0.1:", monitor_port_, ",server=on,wait=off"),
        "-object", absl::StrCat("secret,id=password,data=", Credentials::kPassword),
        "-object", "tls-creds-x509,id=tls,endpoint=server,verify-peer=on,dir=" + credentials.Path(""),
        "-vnc", absl::StrCat("127.0.0.1:", vnc_port - 5900, ",tls-creds=tls,password-secret=password")},
        .descriptors = {{STDERR_FILENO, STDERR_FILENO}}};
    // clang-format on
    command.environment["TMPDIR"] = here;
    child_ = Must(process::Child::Start(command));
    const auto is_ready = [&] { return absl::StrContains(Must(ReadFile(log)), "ready\n"); };
    Eventually([&] { return is_ready() || child_->Wait(absl::ZeroDuration()); }, absl::Minutes(5));
    if (!is_ready())
      throw std::runtime_error("the guest did not boot: " +
                               ReadFile(here + "/console").value_or(""));
    RunTool({"bash", "-c", MonitorCommand("savevm clean")});
  }

  const int monitor_port_ = Must(process::FreePort());
  std::optional<process::Child> child_;
};

QemuStage::QemuStage() : qemu_(Qemu::Booted()) {
  Revert();
  log_ = qemu_.log;
  ForgetLog();
  Aim(qemu_.vnc_port);
  options.password_file = qemu_.credentials.Path("password");
  options.ca_file = qemu_.credentials.Path("ca-cert.pem");
  options.certificate_file = qemu_.credentials.Path("client-cert.pem");
  options.key_file = qemu_.credentials.Path("client-key.pem");
  // QEMU must not be believed to take more.
  options.spare_keys = 100;
  abilities = {.any_character = false, .last_button = executor::Button::kWheelDown};
}

std::string QemuStage::RevertCommand() const { return qemu_.MonitorCommand("loadvm clean"); }

void QemuStage::Revert() const { RunTool({"bash", "-c", RevertCommand()}); }

void QemuStage::Command(const std::string& line) {
  const size_t done = Lines("done").size();
  std::ofstream(qemu_.commands) << line << '\n';
  if (!Eventually([&] { return Lines("done").size() > done; }, kStagePatience))
    throw std::runtime_error("the guest did not carry out " + line);
}

void QemuStage::Resize(image::Size size) {
  Command(absl::StrFormat("size %d %d", size.width, size.height));
}

void QemuStage::Paint(image::Rect area, uint32_t colour) {
  Command(absl::StrFormat("paint %d %d %d %d %u", area.x, area.y, area.width, area.height, colour));
}

void QemuStage::MakeBusy() { Command("busy"); }

}  // namespace steadyhand::testing
