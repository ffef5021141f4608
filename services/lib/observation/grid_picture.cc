#include "services/lib/observation/grid_picture.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "services/lib/image/png_encoder.h"
#include "services/lib/image/scaler.h"

namespace steadyhand::observation {
namespace {

constexpr image::Size kGlyph = {5, 7};
constexpr int kGlyphsInARow = 12;
// The digits, and then the capitals.
constexpr auto kFont = std::to_array<const char*>({
    ".###. ..#.. .###. ####. ...#. ##### ..##. ##### .###. .###. ..#.. ####.",
    "#...# .##.. #...# ....# ..##. #.... .#... ....# #...# #...# .#.#. #...#",
    "#..## ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...# #...# #...#",
    "#.#.# ..#.. ...#. .###. #..#. ....# ####. ..#.. .###. .#### #...# ####.",
    "##..# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....# ##### #...#",
    "#...# ..#.. .#... ....# ...#. #...# #...# .#... #...# ...#. #...# #...#",
    ".###. .###. ##### ####. ...#. .###. .###. .#... .###. .##.. #...# ####.",

    ".###. ####. ##### ##### .###. #...# ##### ..### #...# #.... #...# #...#",
    "#...# #...# #.... #.... #...# #...# ..#.. ...#. #..#. #.... ##.## #...#",
    "#.... #...# #.... #.... #.... #...# ..#.. ...#. #.#.. #.... #.#.# ##..#",
    "#.... #...# ####. ####. #.### ##### ..#.. ...#. ##... #.... #.#.# #.#.#",
    "#.... #...# #.... #.... #...# #...# ..#.. ...#. #.#.. #.... #...# #..##",
    "#...# #...# #.... #.... #...# #...# ..#.. #..#. #..#. #.... #...# #...#",
    ".###. ####. ##### #.... .#### #...# ##### .##.. #...# ##### #...# #...#",

    ".###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# #####",
    "#...# #...# #...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....#",
    "#...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. .#.#. ...#.",
    "#...# ####. #...# ####. .###. ..#.. #...# #...# #.#.# ..#.. ..#.. ..#..",
    "#...# #.... #.#.# #.#.. ....# ..#.. #...# #...# #.#.# .#.#. ..#.. .#...",
    "#...# #.... #..#. #..#. ....# ..#.. #...# .#.#. #.#.# #...# ..#.. #....",
    ".###. #.... .##.# #...# ####. ..#.. .###. ..#.. .#.#. #...# ..#.. #####",
});

// As 0xRRGGBB. Few applications use magenta, and it shows on light and on dark.
constexpr uint32_t kGridColour = 0xC000C0;
constexpr uint32_t kIdColour = 0xFFFFFF;

class Canvas {
 public:
  Canvas(image::BitmapView screen, image::Size size)
      : size_(size), pixels_(static_cast<size_t>(size.width) * size.height) {
    image::Scaler scaler(screen.size, size);
    for (int y = 0; y < size.height; ++y) {
      std::memcpy(Row(y), screen.size == size ? screen.Row(y) : scaler.Row(screen, y),
                  size.width * sizeof(uint32_t));
    }
  }

  void Fill(image::Rect area, uint32_t colour) {
    const int right = std::min(area.x + area.width, size_.width);
    for (int y = area.y; y < std::min(area.y + area.height, size_.height); ++y) {
      for (int x = area.x; x < right; ++x) Row(y)[x] = colour;
    }
  }

  // `dot` is the side of one of the font's pixels.
  void Label(int left, int top, const std::string& text, int dot) {
    const int advance = (kGlyph.width + 1) * dot;
    Fill({left, top, static_cast<int>(text.size()) * advance + 4 - dot, kGlyph.height * dot + 4},
         kGridColour);
    for (const char character : text) {
      const int glyph = character <= '9' ? character - '0' : character - 'A' + 10;
      for (int y = 0; y < kGlyph.height; ++y) {
        const char* row = kFont[glyph / kGlyphsInARow * kGlyph.height + y];
        for (int x = 0; x < kGlyph.width; ++x) {
          if (row[glyph % kGlyphsInARow * (kGlyph.width + 1) + x] == '#')
            Fill({left + 2 + x * dot, top + 2 + y * dot, dot, dot}, kIdColour);
        }
      }
      left += advance;
    }
  }

  image::BitmapView view() const {
    return {reinterpret_cast<const uint8_t*>(pixels_.data()), size_,
            ptrdiff_t{size_.width} * image::BitmapView::kPixelBytes};
  }

 private:
  uint32_t* Row(int y) { return &pixels_[static_cast<size_t>(y) * size_.width]; }

  image::Size size_;
  std::vector<uint32_t> pixels_;
};

}  // namespace

std::string DrawGrid(image::BitmapView screen, const v1::Grid& grid, image::Size size) {
  // Large ids are easier to read, but must not hide much of their cells.
  const bool roomy =
      size.width / grid.size().columns() >= 80 && size.height / grid.size().rows() >= 48;
  Canvas canvas(screen, size);
  for (const v1::Cell& cell : grid.cells()) {
    const int left = cell.bounds().x() * size.width / screen.size.width;
    const int top = cell.bounds().y() * size.height / screen.size.height;
    if (cell.bounds().y() == 0) canvas.Fill({left, 0, 1, size.height}, kGridColour);
    if (cell.bounds().x() == 0) canvas.Fill({0, top, size.width, 1}, kGridColour);
    canvas.Label(left, top, cell.id(), roomy ? 2 : 1);
  }
  return image::PngEncoder().Encode(canvas.view(), size);
}

}  // namespace steadyhand::observation
