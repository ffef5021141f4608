#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "clients/cli/batch/table/records.h"

namespace steadyhand::cli::table {

struct Header {
  Record record;
  // Where each of the wanted columns is.
  std::vector<size_t> places;
  // Stands just below the header.
  RecordReader rows;
};

// Finds the first record that names all of `columns`, and with it the separator. An error is an
// `ErrorAtLine`.
absl::StatusOr<Header> FindHeader(std::string_view text, const std::vector<std::string>& columns);

}  // namespace steadyhand::cli::table
