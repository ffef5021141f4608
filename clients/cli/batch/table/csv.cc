#include <algorithm>

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "clients/cli/batch/table/formats.h"
#include "clients/cli/batch/table/header.h"
#include "clients/cli/batch/table/names.h"
#include "services/lib/base/status.h"

namespace steadyhand::cli::table {
namespace {

// What a spreadsheet has visibly done to a value, or nothing.
std::string DamageTo(const std::string& value) {
  static const RE2 kRounded(R"([+-]?\d([.,]\d+)?E[+-]\d\d+)");
  static const RE2 kNoValue(R"(####+|#(N/A|(REF|VALUE|NUM|NULL|SPILL|DIV/0)!|NAME\?)|Err:5\d\d)");
  // U+FFFD, and UTF-8 that was read as Windows-1252 and saved again.
  static const RE2 kGarbled(
      R"(\x{FFFD}|\x{C3}[\x{A1}-\x{BF}\x{178}]|\x{E2}(\x{20AC}|\x{201A}\x{AC}))");
  if (RE2::FullMatch(value, kRounded)) {
    return "a number that a spreadsheet has shortened. Format the column as text, and fill it "
           "again "
           "from its source";
  }
  if (RE2::FullMatch(value, kNoValue)) return "which a spreadsheet shows in place of a value";
  if (RE2::PartialMatch(value, kGarbled)) {
    return "which was garbled by being opened in the wrong encoding. Export it again";
  }
  return "";
}

// ="007" is how exports keep a spreadsheet from reading a number.
std::string WithoutTextFormula(const std::string& cell) {
  static const RE2 kFormula(R"re(="([^"]*)")re");
  std::string text;
  return RE2::FullMatch(cell, kFormula, &text) ? text : cell;
}

// The header's, unless every row ends in more separators than it does. With commas, that is just
// what unquoted decimals before an empty cell look like.
size_t UsualWidth(const Header& header) {
  if (header.rows.separator() == ',') return header.record.width;
  RecordReader reader = header.rows;
  size_t least = SIZE_MAX;
  for (Record record; least > header.record.width && reader.Next(record);) {
    least = std::min(least, record.width);
  }
  return std::max(least, header.record.width);
}

std::string FaultOfShape(const Record& record, const Header& header, size_t usual_width) {
  if (!record.fault.empty()) return record.fault;
  const size_t named = header.record.cells.size();
  if (record.cells == header.record.cells) return "this repeats the header. Remove it";
  if (record.cells.size() > named || record.width > usual_width) {
    return absl::StrCat("more cells than the ", named, " that the header on line ",
                        header.record.line, " names. Put a value in quotes if it holds ",
                        Shown(std::string(1, header.rows.separator())));
  }
  if (record.width == 1 && named > 1) {
    return absl::StrCat("one cell, where the header on line ", header.record.line, " names ", named,
                        ". Remove the line if it is a remark");
  }
  return "";
}

bool LooksLikeTotals(const Record& record) {
  static const RE2 kTotal(R"((?i)((grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal):?)");
  const auto first = std::ranges::find_if_not(record.cells, &std::string::empty);
  return first != record.cells.end() && RE2::FullMatch(*first, kTotal);
}

}  // namespace

absl::Status ReadCsv(std::string_view text, const std::vector<std::string>& columns,
                     RowTaker take) {
  ASSIGN_OR_RETURN(Header header, FindHeader(text, columns));
  const size_t usual_width = UsualWidth(header);
  Record next;
  for (bool more = header.rows.Next(next); more;) {
    const Record record = std::exchange(next, {});
    more = header.rows.Next(next);
    Row row{.line = record.line, .fault = FaultOfShape(record, header, usual_width)};
    if (!more && row.fault.empty() && LooksLikeTotals(record)) {
      row.fault = "the last row looks like a total. Remove it, or move it up if it is not one";
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      const size_t place = header.places[i];
      const std::string& value = row.values.emplace_back(
          place < record.cells.size() ? WithoutTextFormula(record.cells[place]) : "");
      const std::string damage = DamageTo(value);
      if (damage.empty() || !row.fault.empty()) continue;
      row.fault =
          absl::StrCat("the column ", Shown(columns[i]), " has ", Shown(value), ", ", damage);
    }
    RETURN_IF_ERROR(take(std::move(row)));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::cli::table
