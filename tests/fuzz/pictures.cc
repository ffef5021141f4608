// A caller's screenshot, or Tesseract's table of the words in one.

#include <absl/strings/escaping.h>

#include "services/lib/observation/decoding.h"
#include "services/lib/observation/grid.h"
#include "services/lib/observation/word_table.h"
#include "services/stand_in_model/script/image_header.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void CheckImage(absl::string_view file) {
  constexpr int64_t kMostPixelsWorthTheTime = 300'000;
  const auto header = stand_in::ReadImageHeader(absl::Base64Escape(file));
  if (header && observation::CheckScreenshotSize(header->width, header->height).ok() &&
      int64_t{header->width} * header->height > kMostPixelsWorthTheTime) {
    return;
  }
  const auto pixels = observation::DecodePngOrJpeg(file);
  if (!Accepted(pixels)) return;
  const auto [width, height] = pixels->size;
  RequireOk(observation::CheckScreenshotSize(width, height));
  Require(std::ssize(pixels->bytes) == pixels->view().stride * height, "each row is there");
}

void CheckWordTable(absl::string_view table) {
  constexpr image::Size kScreen = {1280, 800};
  v1::GridSize size;
  size.set_rows(4);
  size.set_columns(6);
  v1::Observation seen;
  for (v1::Word& word : observation::ParseWordTable(table, 2)) {
    Require(!word.text().empty() && word.bounds().width() > 0 && word.bounds().height() > 0,
            "a word has letters and an area");
    *seen.add_words() = std::move(word);
  }
  *seen.mutable_grid() = RequireOk(observation::LayGrid(size, kScreen));
  observation::SortIntoCells(seen.words(), *seen.mutable_grid());
  RequireReadable(seen);

  if (const auto middle = observation::FindCell(size, kScreen, table); Accepted(middle)) {
    Require(middle->x() > 0 && middle->x() < kScreen.width && middle->y() > 0 &&
                middle->y() < kScreen.height,
            "a cell is on the screen");
  }
}

}  // namespace

void FuzzPictures(absl::string_view input) {
  CheckImage(input);
  CheckWordTable(input);
}

}  // namespace steadyhand::fuzz
