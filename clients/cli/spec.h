#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace steadyhand::v1 {
class SessionSpec;
}

namespace steadyhand::cli {

// The flags that say what a session is to do. Each one that is given overrides the file.
struct SpecFlags {
  // "-" is standard input.
  std::string file;
  std::string task;
  std::string instructions;
  std::string model;
  std::vector<std::string> tools;
  std::vector<std::string> labels;
  // PATH=@FILE each.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  // NAME=@FILE, or NAME for a mounted one.
  std::vector<std::string> secrets;
  // A command each.
  std::vector<std::string> applications;
  std::string pool;
  // Any of these four also enables the browser.
  std::string base_url;
  std::string entry_url;
  // WxH.
  std::string viewport;
  std::vector<std::string> optional_browser_actions;
  // NAME or NAME@VERSION, and NAME=VALUE for each of its parameters.
  std::string routine;
  std::vector<std::string> values;
  absl::Duration patience = absl::ZeroDuration();
  absl::Duration max_idle = absl::ZeroDuration();
  int max_steps = 0;
  bool no_verify = false;
};

absl::StatusOr<v1::SessionSpec> ReadSpec(const SpecFlags& flags);
// The same for a session that runs by itself, and so needs a task or a routine.
absl::StatusOr<v1::SessionSpec> MakeSpec(const SpecFlags& flags);

}  // namespace steadyhand::cli
