#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "steadyhand/v1/routine.pb.h"
#include "steadyhand/v1/session.pb.h"

// Routines as a person names and reads them.
namespace steadyhand::cli {

struct RoutineId {
  std::string name;
  // 0: the newest.
  int version = 0;
};

// From "NAME" or "NAME@VERSION".
absl::StatusOr<RoutineId> ParseRoutineId(const std::string& text);
// "invoice@2", printable.
std::string FormatRoutineId(const std::string& name, int version);

// From "X,Y,WxH" or "X,Y,WxH@TITLE".
absl::StatusOr<v1::IgnoredArea> ParseIgnoredArea(const std::string& text);

// Lines on where it came from, what varies, and its numbered steps.
std::string Describe(const v1::Routine& routine);
// Lines on which routine a session runs, and with which values. Empty if it runs none.
std::string DescribeRoutineRun(const v1::SessionSpec& spec);

}  // namespace steadyhand::cli
