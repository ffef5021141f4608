#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

// CSV by RFC 4180, in UTF-8, that a spreadsheet can open without running any of it.
namespace steadyhand::cli {

// One cell, as it is written.
class CsvCell {
 public:
  // Control characters but tab and line feed become escapes. A text that could pass for a formula
  // gets an apostrophe in front, and so does one that starts with an apostrophe.
  static CsvCell Text(absl::string_view bytes);
  static CsvCell Number(int64_t number);
  // With six decimals.
  static CsvCell Millionths(int64_t millionths);
  static CsvCell Flag(bool value);

  const std::string& written() const { return written_; }

 private:
  explicit CsvCell(std::string written) : written_(std::move(written)) {}

  std::string written_;
};

struct CsvField {
  absl::string_view column;
  CsvCell cell;
};

using CsvRecord = std::vector<CsvField>;

// Each with its line's end.
std::string CsvHeader(const CsvRecord& record);
std::string CsvLine(const CsvRecord& record);

}  // namespace steadyhand::cli
