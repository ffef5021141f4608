#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

// Reads CSV as spreadsheets save it, and JSON Lines. Every value stays text.
namespace steadyhand::cli::table {

inline constexpr size_t kMostBytes = size_t{64} << 20;
inline constexpr size_t kMostRows = 100'000;
inline constexpr size_t kMostColumns = 1000;
inline constexpr size_t kMostValueBytes = size_t{64} << 10;
// How many rows may stand above the header.
inline constexpr int kMostTitleRows = 100;

struct Row {
  // Where it begins, from 1.
  int line = 0;
  // One for each column that was asked for, in valid UTF-8.
  std::vector<std::string> values;
  // Why its values cannot be trusted, or nothing.
  std::string fault;
};

// Returns the rows that are not empty. `columns` also tell the header from a title, so there must
// be one. `encoding` is a name that iconv knows, for bytes that are not Unicode, or is empty. An
// error is about the whole file, and is an `ErrorAtLine`.
absl::StatusOr<std::vector<Row>> Read(std::string_view bytes,
                                      const std::vector<std::string>& columns,
                                      const std::string& encoding);

}  // namespace steadyhand::cli::table
