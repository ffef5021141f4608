#include <malloc.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/synchronization/mutex.h>

#include "services/executor/serve.h"
#include "services/executor/workstation/cdp_workstation.h"
#include "services/executor/workstation/vnc_workstation.h"
#include "services/executor/workstation/x11_workstation.h"
#include "services/lib/base/duration.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/flags/parse.h"
#include "services/lib/host_channel/limits.h"
#include "services/lib/metrics/metrics.h"
#include "services/lib/rpc/credentials.h"
#include "services/lib/rpc/library_logs.h"

namespace steadyhand::executor {
namespace {

struct Flags {
  rpc::Server::Options server{.address = "127.0.0.1:7420"};
  HostOptions host;
  std::string host_socket;
  MachineOptions machine;
  std::optional<std::string> cdp_endpoint;
  LeaseTimers timers;
  std::string metrics_listen;
};

void ParseScreen(const std::string& text, HostOptions& host) {
  const auto parse = [](absl::string_view digits, int& side) {
    return absl::SimpleAtoi(digits, &side) && side >= host_channel::kMinScreenSide && side <= 4096;
  };
  const std::vector<absl::string_view> sides = absl::StrSplit(text, 'x');
  if (sides.size() != 2 || !parse(sides[0], host.screen_width) ||
      !parse(sides[1], host.screen_height)) {
    throw CLI::ValidationError("--screen", absl::StrCat(text, " is not WIDTHxHEIGHT, each from ",
                                                        host_channel::kMinScreenSide, " to 4096"));
  }
}

CLI::Option* AddTimer(CLI::App& app, const std::string& name, absl::Duration& timer,
                      const std::string& help) {
  const auto parse = [name, &timer](const std::string& text) {
    timer = DurationFromText(text).value_or(absl::ZeroDuration());
    if (timer <= absl::ZeroDuration() || timer > absl::Hours(24 * 365)) {
      throw CLI::ValidationError(name, text + " is not a duration such as 500ms, 5s or 2h5m");
    }
  };
  return app.add_option_function<std::string>(name, parse, help)
      ->type_name("DURATION")
      ->default_str(absl::FormatDuration(timer));
}

// Returns the flag that chooses a machine.
CLI::Option* AddMachineFlags(CLI::App& app, MachineOptions& machine) {
  VncOptions& vnc = machine.vnc;
  CLI::Option* address =
      app.add_option("--vnc", vnc.address, "Drive the machine behind this VNC server")
          ->type_name("HOST:PORT")
          ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  const auto add_file = [&](const std::string& name, auto& path, const std::string& help) {
    return app.add_option(name, path, help)->check(CLI::ExistingFile)->needs(address);
  };
  add_file("--vnc-password-file", vnc.password_file, "Holds the password that the server must ask");
  CLI::Option* ca = add_file("--vnc-ca-file", vnc.ca_file,
                             "Insist on TLS, with a certificate for HOST from this authority");
  CLI::Option* certificate =
      add_file("--vnc-cert-file", vnc.certificate_file, "A certificate to show to the server");
  CLI::Option* key = add_file("--vnc-key-file", vnc.key_file, "That certificate's key");
  certificate->needs(ca)->needs(key);
  key->needs(certificate);
  AddTimer(app, "--vnc-key-interval", vnc.key_interval, "The time for each key or pointer event")
      ->needs(address);
  app.add_option("--vnc-spare-keys", vnc.spare_keys,
                 "How many characters beyond a US keyboard's the server can take")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str()
      ->needs(address);
  app.add_flag("!--vnc-no-clipboard", vnc.has_clipboard, "The server's clipboard leads nowhere")
      ->needs(address);
  AddTimer(app, "--vnc-reconnect-timeout", machine.reconnect_timeout,
           "How long a session waits for a server that has gone away")
      ->needs(address);
  AddTimer(app, "--reset-timeout", machine.reset_timeout,
           "How long a machine's reset command may take, and then its server to return")
      ->needs(address);
  return address;
}

void AddDesktopFlags(CLI::App& app, Flags& flags) {
  HostOptions& host = flags.host;
  CLI::Option* socket =
      app.add_option("--host-socket", flags.host_socket,
                     "Wait here for a steadyhand-desktop-host, which then has the desktop's flags");
  CLI::Option* machine = AddMachineFlags(app, flags.machine)->excludes(socket);
  CLI::Option* browser =
      app.add_option_function<std::string>(
             "--cdp-endpoint", [&flags](const std::string& url) { flags.cdp_endpoint = url; },
             "Drive the browser that runs behind this ws(s):// or http(s):// URL, and no desktop")
          ->type_name("URL")
          ->excludes(socket)
          ->excludes(machine);
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    return app.add_option(name, value, help)
        ->excludes(socket)
        ->excludes(machine)
        ->excludes(browser);
  };
  CLI::Option* display = add("--display", host.display, "Attach to this X display, such as :0");
  app.add_option_function<std::string>(
         "--reset-command",
         [&flags, display, machine](const std::string& source) {
           if (display->empty() && machine->empty())
             throw CLI::RequiresError("--reset-command", "--display or --vnc");
           flags.host.reset_command = flags.machine.reset_command = source;
         },
         "Shell source that cleans the attached display or machine before each session")
      ->excludes(socket);
  app.add_option_function<std::string>(
         "--screen", [&host](const std::string& text) { ParseScreen(text, host); },
         "The size of the executor's own screen")
      ->type_name("WxH")
      ->default_str("1280x800")
      ->excludes(socket)
      ->excludes(machine)
      ->excludes(browser);
  add("--dir", host.dir, "Where to keep the desktop's files");
  add("--desktop-user", host.user, "The user id of the desktop's programs (needs root)");
  add("--share", host.share, "A folder that the desktop may see (repeatable)");
  add("--home-template", host.home_template, "A folder to copy into each new desktop's home")
      ->check(CLI::ExistingDirectory);
}

void AddFlags(CLI::App& app, Flags& flags) {
  app.add_option("--listen", flags.server.address, "Where planners reach it")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--health-listen", flags.server.health_address, "For probes, in plaintext")
      ->type_name("HOST:PORT");
  app.add_option("--tls-dir", flags.server.tls_dir,
                 "A folder with tls.crt, tls.key and ca.crt. Admits only planners")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--allow-insecure", flags.server.allow_insecure,
               "Permit an address that is not loopback, although callers are not authenticated");
  app.add_option("--metrics-listen", flags.metrics_listen, metrics::kListenHelp);
  AddDesktopFlags(app, flags);
  AddTimer(app, "--unused-lease-timeout", flags.timers.unused_timeout,
           "When a lease that was never used ends");
  AddTimer(app, "--renewal-timeout", flags.timers.renewal_timeout,
           "The silence after which held keys and buttons are released");
  AddTimer(app, "--lease-grace", flags.timers.grace, "The silence after which a lease ends");
  AddTimer(app, "--max-lease", flags.timers.longest_life, "The longest life of a lease");
}

absl::StatusOr<std::unique_ptr<Workstation>> MakeWorkstation(const Flags& flags) {
  if (flags.cdp_endpoint) return MakeCdpWorkstation(*flags.cdp_endpoint);
  if (!flags.machine.vnc.address.empty()) return MakeVncWorkstation(flags.machine);
  ASSIGN_OR_RETURN(std::unique_ptr<HostClient> host, flags.host_socket.empty()
                                                         ? HostClient::Spawn(flags.host)
                                                         : HostClient::Listen(flags.host_socket));
  return MakeX11Workstation(std::move(host));
}

absl::Status Run(const Flags& flags) {
  BlockShutdownSignals();
  rpc::CaptureLibraryLogs();
  RETURN_IF_ERROR(metrics::Serve(flags.metrics_listen));
  RETURN_IF_ERROR(rpc::CheckIdentity(flags.server.tls_dir, rpc::kExecutorIdentity));
  ASSIGN_OR_RETURN(std::unique_ptr<Workstation> workstation, MakeWorkstation(flags));
  Executor executor(std::move(workstation), flags.timers);
  return Serve(executor, flags.server);
}

}  // namespace
}  // namespace steadyhand::executor

int main(int argc, char** argv) try {
  // Pictures come and go at every step. Freed to the kernel, each would cost its page faults again.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
  // Between sessions they do go back, which only the main arena does in full.
  mallopt(M_ARENA_MAX, 1);
  // Debian's Abseil would check the order of locks at each one that is taken.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  CLI::App app("Lends one desktop to one Steadyhand session at a time.", "steadyhand-executor");
  steadyhand::executor::Flags flags;
  steadyhand::executor::AddFlags(app, flags);
  if (const auto code = steadyhand::ParseFlags(app, argc, argv)) return *code;
  const absl::Status status = steadyhand::executor::Run(flags);
  if (status.ok()) return 0;
  steadyhand::LogError("the executor cannot run", {{"error", status.message()}});
  return absl::IsInvalidArgument(status) ? 2 : 1;
} catch (const std::exception& error) {
  steadyhand::LogError("crashed", {{"error", error.what()}});
  return 1;
}
