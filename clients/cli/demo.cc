#include "clients/cli/demo.h"

#include <sys/stat.h>

#include <cerrno>
#include <iostream>
#include <optional>
#include <random>
#include <string_view>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include "clients/cli/local_stacks.h"
#include "clients/cli/run.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/config/proto_file.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::cli {

// The text of demo_script.yaml and of demo_session.yaml.
std::string_view DemoScript();
std::string_view DemoSession();

namespace {

namespace fs = std::filesystem;

constexpr char kScreen[] = "1920x1080";
constexpr char kStandInKey[] = "stand-in-key";

// The form's fields in order, each with the value that it is to get.
using Form = std::vector<std::pair<std::string, std::string>>;

int Random(int least, int most) {
  std::random_device random;
  return std::uniform_int_distribution(least, most)(random);
}

Form MakeInvoice() {
  return {{"Vendor", "Müller & Søn A/S"},
          {"Number", absl::StrCat("INV-", Random(10'000, 99'999))},
          {"Amount", absl::StrCat("€", Random(100, 999), ".", Random(10, 99))},
          {"Note", "Café, Łódź, Ελλάδα, Київ ✓"}};
}

absl::StatusOr<v1::SessionSpec> MakeDemoSpec(const Form& form, const fs::path& output) {
  v1::SessionSpec spec;
  RETURN_IF_ERROR(config::ParseProto(std::string(DemoSession()), "demo_session.yaml", spec));
  const std::string values = absl::StrJoin(form, ", ", [](std::string* out, const auto& field) {
    absl::StrAppend(out, field.first, " \"", field.second, "\"");
  });
  v1::Goal& goal = *spec.mutable_goals(0);
  goal.set_task(
      absl::StrCat("Fill in the open form with ", values, ". Then press Submit, which closes it."));
  v1::FileCheck& printed = *goal.add_checks()->mutable_file();
  printed.set_path(output.string());
  for (const auto& [name, value] : form) {
    absl::StrAppend(printed.mutable_content()->mutable_equals(), value, "\n");
  }
  v1::Launch& launch = *spec.mutable_desktop()->mutable_applications(0);
  launch.add_command(output.string());
  launch.add_command(absl::StrCat(Random(20, 1100)));
  launch.add_command(absl::StrCat(Random(20, 620)));
  return spec;
}

// Holds the script, and the file to which the form prints. The desktop's user can read and write
// that file, and nobody else can learn its name.
struct Workspace {
  fs::path folder;
  fs::path output;
};

absl::StatusOr<Workspace> MakeWorkspace() {
  std::string folder = "/tmp/steadyhand-demo-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return absl::ErrnoToStatus(errno, "cannot make " + folder);
  Workspace workspace{folder, fs::path(folder) / RandomHex(8)};
  RETURN_IF_ERROR(WriteFile(workspace.output, ""));
  if (chmod(folder.c_str(), 0711) != 0 || chmod(workspace.output.c_str(), 0666) != 0) {
    return absl::ErrnoToStatus(errno, "cannot share " + folder);
  }
  return workspace;
}

// Starts the stand-in, and points `environment` at it.
absl::StatusOr<process::Child> StartStandIn(const fs::path& folder,
                                            process::Environment& environment) {
  const fs::path script = folder / "script.yaml";
  RETURN_IF_ERROR(WriteFile(script, std::string(DemoScript())));
  ASSIGN_OR_RETURN(process::Pipe pipe, process::Pipe::Open());
  ASSIGN_OR_RETURN(
      process::Child stand_in,
      process::Child::Start({.arguments = {SiblingProgram("steadyhand-stand-in-model"), "--script",
                                           script, "--api-key", kStandInKey},
                             .descriptors = {{STDOUT_FILENO, pipe.write_end.get()},
                                             {STDERR_FILENO, STDERR_FILENO}}}));
  pipe.write_end.Reset();
  std::string url;
  for (char byte = 0; byte != '\n'; url += byte) {
    if (!process::AwaitReadable(pipe.read_end.get(), absl::Minutes(1)) ||
        read(pipe.read_end.get(), &byte, 1) != 1) {
      return absl::UnavailableError("the stand-in model did not start");
    }
  }
  absl::StripAsciiWhitespace(&url);
  // Given any model variable, a stack passes on none of the user's own.
  environment = {{"ANTHROPIC_BASE_URL", url},
                 {"ANTHROPIC_API_KEY", kStandInKey},
                 {"no_proxy", "127.0.0.1"},
                 {"NO_PROXY", "127.0.0.1"}};
  return stand_in;
}

absl::Status Introduce(bool live, const v1::SessionSpec& spec) {
  if (live && Variable("ANTHROPIC_API_KEY").empty()) {
    return absl::FailedPreconditionError("--live needs your key in ANTHROPIC_API_KEY");
  }
  std::cout << "This demo fills in a form in a real application (yad), placed at random on a real\n"
            << "X11 desktop.\n";
  if (live) {
    std::cout << "It uses your key and a real model. Spending cap: "
              << FormatDollars(spec.limits().max_cost_micros())
              << ", after which no model call starts.\n";
  } else {
    std::cout
        << "The model is a stand-in that plays a script and finds the fields by colour in its\n"
        << "screenshots. No key is used, and the dollars below are not charged.\n";
  }
  std::cout << '\n' << std::flush;
  return absl::OkStatus();
}

// Prints the values side by side, and returns whether they agree.
bool Compare(const Form& form, absl::string_view printed) {
  std::vector<std::string> values =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(printed), '\n');
  bool agree = values.size() == form.size();
  values.resize(form.size());
  std::vector<std::vector<std::string>> rows = {{"FIELD", "EXPECTED", "THE APPLICATION GOT", ""}};
  for (size_t i = 0; i < form.size(); ++i) {
    const auto& [name, expected] = form[i];
    agree = agree && values[i] == expected;
    rows.push_back(
        {name, expected, OneLine(values[i], 100), values[i] == expected ? "ok" : "WRONG"});
  }
  std::cout << "\nThe demo's own check, of what the application printed on Submit:\n"
            << FormatTable(rows);
  return agree;
}

absl::StatusOr<ExitCode> Judge(const v1::Session& session, const Form& form, const fs::path& output,
                               const std::string& screenshots) {
  if (session.state() == v1::SESSION_STATE_CANCELLED) return ExitCode::kFailed;
  ASSIGN_OR_RETURN(const std::string printed, ReadFile(output));
  const bool passed = Compare(form, printed) && session.state() == v1::SESSION_STATE_SUCCEEDED;
  std::cout << (passed ? "\nThe application got the right values.\n" : "\nThe demo FAILED.\n")
            << "Screenshots: " << Printable(screenshots) << '\n'
            << "History:     " << InvokedAs() << " history --local " << session.name() << '\n';
  return passed ? ExitCode::kSucceeded : ExitCode::kFailed;
}

absl::StatusOr<std::string> ScreenshotFolder(const DemoOptions& options) {
  if (!options.screenshots.empty()) return options.screenshots;
  ASSIGN_OR_RETURN(const fs::path state, StateFolder());
  return state / "demo" / absl::FormatTime("%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone());
}

}  // namespace

absl::StatusOr<ExitCode> Demo(const DemoOptions& options) {
  const Interrupts interrupts;
  ASSIGN_OR_RETURN(const Workspace workspace, MakeWorkspace());
  const absl::Cleanup remove_workspace = [&] {
    std::error_code ignored;
    fs::remove_all(workspace.folder, ignored);
  };
  const Form form = MakeInvoice();
  ASSIGN_OR_RETURN(const v1::SessionSpec spec, MakeDemoSpec(form, workspace.output));
  RETURN_IF_ERROR(Introduce(options.live, spec));

  RunOptions run{.local = true,
                 .stack = {.screen = kScreen, .shared_folders = {workspace.folder}},
                 .keep = options.keep};
  ASSIGN_OR_RETURN(run.screenshots, ScreenshotFolder(options));
  std::optional<process::Child> stand_in;
  if (!options.live) {
    ASSIGN_OR_RETURN(stand_in, StartStandIn(workspace.folder, run.stack.environment));
  }
  return RunSession(spec, run, interrupts, [&](const v1::Session& session) {
    return Judge(session, form, workspace.output, run.screenshots);
  });
}

}  // namespace steadyhand::cli
