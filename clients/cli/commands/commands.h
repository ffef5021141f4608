#pragma once

#include <string>

#include <CLI/CLI.hpp>

#include "clients/cli/batch/batch.h"
#include "clients/cli/control.h"
#include "clients/cli/demo.h"
#include "clients/cli/doctor.h"
#include "clients/cli/drive.h"
#include "clients/cli/evidence/evidence.h"
#include "clients/cli/keys.h"
#include "clients/cli/mcp/serve.h"
#include "clients/cli/records/custody.h"
#include "clients/cli/records/history.h"
#include "clients/cli/records/resolve.h"
#include "clients/cli/records/retry.h"
#include "clients/cli/records/routines.h"
#include "clients/cli/records/sessions.h"
#include "clients/cli/run.h"
#include "clients/cli/screenshot.h"

// Declares each command with its flags. The folder above carries them out.
namespace steadyhand::cli {

// What the flags are parsed into, and the outcome of the command that they name.
struct Invocation {
  DemoOptions demo;
  RunOptions run;
  batch::Options batch;
  local::Stack::Options up;
  HistoryOptions history;
  ListOptions list;
  FilterFlags filter;
  size_t most_sessions = kAllSessions;
  int most_failures = 0;
  std::string totals_by;
  StoryOptions story;
  ResolveOptions resolve;
  RetryOptions retry;
  RoutineOptions routine;
  CustodyOptions custody;
  ExchangeOptions exchange;
  ControlOptions control;
  OpenOptions open;
  ActOptions act;
  PredictOptions predict;
  ScreenshotOptions screenshot;
  mcp::Options mcp;
  EvidenceOptions evidence;
  KeyOptions keys;
  DoctorOptions doctor;
  absl::StatusOr<ExitCode> outcome = ExitCode::kSucceeded;

  void Finish(const absl::Status& status) {
    if (!status.ok()) outcome = status;
  }
};

void AddDemo(CLI::App& app, Invocation& call);
void AddUp(CLI::App& app, Invocation& call);
void AddRun(CLI::App& app, Invocation& call);
void AddBatch(CLI::App& app, Invocation& call);
void AddRoutineCommands(CLI::App& app, Invocation& call);
void AddDriveCommands(CLI::App& app, Invocation& call);
void AddMcp(CLI::App& app, Invocation& call);
void AddListCommands(CLI::App& app, Invocation& call);
void AddReviewCommands(CLI::App& app, Invocation& call);
void AddCustodyCommands(CLI::App& app, Invocation& call);
void AddHistoryCommands(CLI::App& app, Invocation& call);
void AddSessionCommands(CLI::App& app, Invocation& call);
void AddQueueCommands(CLI::App& app, Invocation& call);
void AddEvidenceCommands(CLI::App& app, Invocation& call);
void AddKeyCommands(CLI::App& app, Invocation& call);
void AddDoctor(CLI::App& app, Invocation& call);

}  // namespace steadyhand::cli
