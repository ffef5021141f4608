#pragma once

#include <google/protobuf/timestamp.pb.h>

#include "clients/cli/records/csv.h"
#include "steadyhand/v1/session.pb.h"

// The CSV cells that several lists have.
namespace steadyhand::cli {

// RFC 3339 in UTC, or empty for a time that is not set.
CsvCell TimeCell(const google::protobuf::Timestamp& time);
// An enum value's name in lower case, without `prefix`: "step_limit". Empty if it is unspecified.
CsvCell EnumCell(absl::string_view name, absl::string_view prefix);
// The four kinds of token, and the cost.
void AddUsageCells(const v1::Usage& usage, CsvRecord& record);

}  // namespace steadyhand::cli
