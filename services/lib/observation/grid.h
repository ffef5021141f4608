#pragma once

#include <absl/status/statusor.h>

#include "services/lib/image/bitmap.h"
#include "steadyhand/v1/observation.pb.h"

namespace steadyhand::observation {

// Cells that tile the screen exactly. INVALID_ARGUMENT for a bad size.
absl::StatusOr<v1::Grid> LayGrid(const v1::GridSize& size, image::Size screen);

// Adds each word to the text of the cell that its middle lies in.
void SortIntoCells(const google::protobuf::RepeatedPtrField<v1::Word>& words, v1::Grid& grid);

// The middle of a cell such as "B3" or "b3". `size` is empty if there was no grid.
absl::StatusOr<v1::Point> FindCell(const v1::GridSize& size, image::Size screen,
                                   absl::string_view id);

}  // namespace steadyhand::observation
