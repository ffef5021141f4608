#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "clients/cli/spec.h"
#include "clients/cli/turn_options.h"

// The commands with which a caller or a person drives a session, call by call.
namespace steadyhand::cli {

struct OpenOptions {
  SpecFlags spec;
  Location location;
  // The session is for `predict`, and otherwise for `act`.
  bool predict = false;
  std::string request_id;
  bool json = false;
};

// `steadyhand open`.
absl::Status OpenSession(const OpenOptions& options);

struct ActOptions {
  TurnOptions turn;
  // The request in YAML or JSON, to which the rest is added. "-" is standard input.
  std::string file;
  // As `ParseActions` reads them.
  std::vector<std::string> words;
  std::string note;
  // Files for the screen afterwards, and with the one on which the actions were chosen.
  std::string screenshot;
  std::string seen;
  // The observation in which the first action with a cell or a text found it.
  std::string scene;
  // For a predict session: a file with the caller's own screen. "-" is standard input.
  std::string own_screen;
  bool done = false;
  std::string summary;
  // PATH or PATH=TEXT each.
  std::vector<std::string> file_checks;
  std::vector<std::string> command_checks;
};

// `steadyhand act`.
absl::StatusOr<ExitCode> Act(const ActOptions& options);

// `steadyhand controls take`, `input` and `return`.
absl::StatusOr<ExitCode> TakeControls(const ActOptions& options);
absl::StatusOr<ExitCode> SendInput(const ActOptions& options);
absl::StatusOr<ExitCode> ReturnControls(const ActOptions& options);

struct PredictOptions {
  TurnOptions turn;
  // A PNG or JPEG file. "-" is standard input.
  std::string screenshot;
  std::string instruction;
  bool last_goal = false;
  bool verify_only = false;
  // The number, from 1, of the action at which the caller had to stop, and why. 0: none.
  int failed = 0;
  std::string failure;
};

// `steadyhand predict`.
absl::StatusOr<ExitCode> Predict(const PredictOptions& options);

}  // namespace steadyhand::cli
