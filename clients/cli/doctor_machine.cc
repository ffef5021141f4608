#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "clients/cli/doctor.h"
#include "clients/cli/local_stacks.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/files.h"
#include "services/local/postgres/programs.h"

namespace steadyhand::cli {
namespace {

namespace fs = std::filesystem;

bool IsOnPath(const char* program) {
  const std::vector<std::string> folders = absl::StrSplit(Variable("PATH"), ':', absl::SkipEmpty());
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return access((fs::path(folder) / program).c_str(), X_OK) == 0;
  });
}

void CheckOwnPrograms(Findings& findings) {
  const int before = findings.problems();
  for (const char* service : {"planner", "recorder", "executor", "desktop-host", "gateway"}) {
    const fs::path program = SiblingProgram(absl::StrCat("steadyhand-", service));
    if (access(program.c_str(), X_OK) == 0) continue;
    findings.Problem(program.string() + " is missing",
                     "Install the package again, or in a checkout run ./dev build.");
  }
  if (findings.problems() == before) findings.Fine("the services' programs are beside this one");
}

void CheckDesktopPrograms(Findings& findings) {
  const int before = findings.problems();
  for (const auto& [program, package] : {std::pair{"Xvfb", "xvfb"},
                                         {"openbox", "openbox"},
                                         {"tint2", "tint2"},
                                         {"xterm", "xterm"}}) {
    if (IsOnPath(program)) continue;
    findings.Problem(absl::StrCat(program, " is not on the PATH"),
                     absl::StrCat("Install the package ", package, "."));
  }
  if (findings.problems() == before) findings.Fine("the desktop's programs are installed");
  if (IsOnPath("chromium") || IsOnPath("chromium-browser") || IsOnPath("google-chrome")) {
    findings.Fine("Chromium is installed, for the browser tool");
  } else {
    findings.Warn("there is no Chromium, so sessions cannot have the browser tool",
                  "Install the package chromium.");
  }
  if (IsOnPath("tesseract")) {
    findings.Fine("Tesseract is installed, for words and text targets");
  } else {
    findings.Warn("there is no Tesseract, so words cannot be read off the screen",
                  "Install the packages tesseract-ocr and tesseract-ocr-eng.");
  }
}

void CheckStateFolder(Findings& findings) {
  constexpr uintmax_t kLittleSpace = 1 << 30;
  const absl::StatusOr<fs::path> state = StateFolder();
  if (!state.ok()) return findings.Problem(state.status().message(), "");
  fs::path existing = *state;
  std::error_code error;
  while (!fs::exists(existing, error) && existing.has_relative_path()) {
    existing = existing.parent_path();
  }
  if (!fs::is_directory(existing, error) || access(existing.c_str(), W_OK | X_OK) != 0) {
    findings.Problem("the history cannot be kept in " + state->string(),
                     "Set XDG_STATE_HOME to a folder that you can write.");
  } else if (fs::space(existing, error).available < kLittleSpace) {
    findings.Warn("less than 1 GiB is free for the history in " + state->string(),
                  "Sessions pause when the disk is full.");
  } else {
    findings.Fine("the history can be kept in " + state->string());
  }
}

void CheckModelKey(Findings& findings) {
  bool has_one = false;
  for (const char* name : {"ANTHROPIC_API_KEY_FILE", "OPENAI_API_KEY_FILE", "GEMINI_API_KEY_FILE",
                           "AWS_WEB_IDENTITY_TOKEN_FILE", "GOOGLE_APPLICATION_CREDENTIALS"}) {
    const std::string file = Variable(name);
    if (!file.empty() && access(file.c_str(), R_OK) != 0) {
      return findings.Problem("cannot read " + file, std::string("Correct ") + name + ".");
    }
    has_one = has_one || !file.empty();
  }
  for (const char* name :
       {"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_ACCESS_KEY_ID", "OPEN_MODEL_BASE_URL"}) {
    has_one = has_one || !Variable(name).empty();
  }
  if (!has_one) {
    findings.Warn("there is no model key",
                  "Set ANTHROPIC_API_KEY, or see docs/models.md. `demo` and `open` need none.");
  } else {
    findings.Fine("a model key is set; it was not tried");
  }
}

}  // namespace

void CheckMachine(Findings& findings) {
  CheckOwnPrograms(findings);
  if (const auto postgres = local::FindPostgresPrograms(std::nullopt); postgres.ok()) {
    findings.Fine("PostgreSQL is in " + postgres->string());
  } else {
    findings.Problem(postgres.status().message(), "");
  }
  CheckDesktopPrograms(findings);
  CheckStateFolder(findings);
  CheckModelKey(findings);
  if (local::Stack::SeparatesDesktops()) {
    findings.Fine("each desktop will run as a user of its own");
  } else {
    findings.Warn("the desktop's programs will run as you, and can read your files and keys",
                  "Started as root, each desktop gets a user of its own.");
  }
}

}  // namespace steadyhand::cli
