#include "services/lib/observation/grid.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/observation/geometry.h"

namespace steadyhand::observation {
namespace {

constexpr int kMaxGridRows = 50;
constexpr int kMaxGridColumns = 26;

}  // namespace

absl::StatusOr<v1::Grid> LayGrid(const v1::GridSize& size, image::Size screen) {
  const int rows = size.rows();
  const int columns = size.columns();
  const int most_rows = std::min(kMaxGridRows, screen.height);
  const int most_columns = std::min(kMaxGridColumns, screen.width);
  if (rows < 1 || rows > most_rows || columns < 1 || columns > most_columns) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "cannot lay a grid of %d rows and %d columns. Choose 1 to %d rows and 1 to %d columns.",
        rows, columns, most_rows, most_columns));
  }
  v1::Grid grid;
  *grid.mutable_size() = size;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int left = column * screen.width / columns;
      const int top = row * screen.height / rows;
      v1::Cell& cell = *grid.add_cells();
      cell.set_id(absl::StrFormat("%c%d", 'A' + column, row + 1));
      *cell.mutable_bounds() = ToRegion({left, top, (column + 1) * screen.width / columns - left,
                                         (row + 1) * screen.height / rows - top});
    }
  }
  return grid;
}

void SortIntoCells(const google::protobuf::RepeatedPtrField<v1::Word>& words, v1::Grid& grid) {
  for (const v1::Word& word : words) {
    const v1::Point middle = MiddleOf(word.bounds());
    for (v1::Cell& cell : *grid.mutable_cells()) {
      if (Contains(cell.bounds(), middle))
        absl::StrAppend(cell.mutable_text(), cell.text().empty() ? "" : " ", word.text());
    }
  }
}

absl::StatusOr<v1::Point> FindCell(const v1::GridSize& size, image::Size screen,
                                   absl::string_view id) {
  const std::string failure = "there is no cell " + Quote(Abbreviate(id, 20));
  if (size.rows() == 0 && size.columns() == 0) {
    return absl::FailedPreconditionError(
        failure + ", since no grid was laid over the screen. Observe it with a grid first.");
  }
  ASSIGN_OR_RETURN(const v1::Grid grid, LayGrid(size, screen));
  for (const v1::Cell& cell : grid.cells()) {
    if (absl::EqualsIgnoreCase(cell.id(), id)) return MiddleOf(cell.bounds());
  }
  return absl::InvalidArgumentError(
      absl::StrCat(failure, " in the grid. Choose from A1 to ", grid.cells().rbegin()->id(), "."));
}

}  // namespace steadyhand::observation
