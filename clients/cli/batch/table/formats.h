#pragma once

#include <absl/functional/function_ref.h>

#include "clients/cli/batch/table/table.h"

// The readers behind `Read`. Each takes UTF-8 whose lines end in LF, and stops at an error of
// `take`.
namespace steadyhand::cli::table {

using RowTaker = absl::FunctionRef<absl::Status(Row)>;

absl::Status ReadCsv(std::string_view text, const std::vector<std::string>& columns, RowTaker take);

absl::Status ReadJsonLines(std::string_view text, const std::vector<std::string>& columns,
                           RowTaker take);

}  // namespace steadyhand::cli::table
