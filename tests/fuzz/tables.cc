// A batch's file, of which the columns "id" and "name" are wanted.

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "clients/cli/batch/table/table.h"
#include "services/lib/base/text.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

// The values of the sound rows.
std::vector<std::string> CellsIn(const std::string& file) {
  std::vector<std::string> cells;
  const auto rows = cli::table::Read(file, {"id", "name"}, "");
  if (!Accepted(rows)) return cells;
  for (const cli::table::Row& row : *rows) {
    RequireUtf8(row.fault);
    if (!row.fault.empty()) continue;
    Require(row.line > 0 && row.values.size() == 2, "a row has its line and its columns");
    for (const std::string& value : row.values) RequireUtf8(cells.emplace_back(value));
  }
  return cells;
}

}  // namespace

void FuzzTables(absl::string_view input) {
  const std::string file(input);
  const std::vector<std::string> cells = CellsIn(file);
  if (!std::ranges::all_of(file, [](char c) { return c == '\n' || absl::ascii_isprint(c); }))
    return;
  Require(CellsIn("\xEF\xBB\xBF" + absl::StrReplaceAll(file, {{"\n", "\r\n"}})) == cells,
          "it means the same as Windows saves it");

  const std::vector<std::string> row = {"1", "(" + file + ")"};
  Require(CellsIn("id,name\n1,\"" + absl::StrReplaceAll(row[1], {{"\"", "\"\""}}) + "\"\n") == row,
          "a quoted value stays as it is");
  Require(CellsIn(R"({"id": 1, "name": )" + Quote(row[1]) + "}") == row, "so does one in JSON");
}

}  // namespace steadyhand::fuzz
