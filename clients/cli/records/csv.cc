#include "clients/cli/records/csv.h"

#include <cstdlib>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli {
namespace {

bool CouldBeFormula(absl::string_view text) {
  // Some spreadsheets trim a cell first, and some take the full-width signs too.
  constexpr std::u32string_view kSpaces = U" \n\u00A0\u3000\uFEFF";
  constexpr std::u32string_view kSigns = U"=+-@\t\r\uFF1D\uFF0B\uFF0D\uFF20";
  while (!text.empty()) {
    const char32_t character = ConsumeCodePoint(text).value_or(0);
    if (kSpaces.find(character) == kSpaces.npos) return kSigns.find(character) != kSigns.npos;
  }
  return false;
}

}  // namespace

CsvCell CsvCell::Text(absl::string_view bytes) {
  const bool marked = CouldBeFormula(bytes) || (!bytes.empty() && bytes.front() == '\'');
  std::string text = (marked ? "'" : "") + Printable(bytes);
  // Importers also split at semicolons and tabs.
  if (text.find_first_of(",\"\n;\t") == std::string::npos) return CsvCell(std::move(text));
  return CsvCell(absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\""));
}

CsvCell CsvCell::Number(int64_t number) { return CsvCell(absl::StrCat(number)); }

CsvCell CsvCell::Millionths(int64_t millionths) {
  constexpr int64_t kMillion = 1'000'000;
  return CsvCell(absl::StrFormat("%s%d.%06d", millionths < 0 ? "-" : "",
                                 std::abs(millionths / kMillion), std::abs(millionths % kMillion)));
}

CsvCell CsvCell::Flag(bool value) { return CsvCell(value ? "true" : "false"); }

std::string CsvHeader(const CsvRecord& record) {
  const auto append = [](std::string* line, const CsvField& field) {
    absl::StrAppend(line, field.column);
  };
  return absl::StrJoin(record, ",", append) + "\r\n";
}

std::string CsvLine(const CsvRecord& record) {
  const auto append = [](std::string* line, const CsvField& field) {
    *line += field.cell.written();
  };
  return absl::StrJoin(record, ",", append) + "\r\n";
}

}  // namespace steadyhand::cli
