#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/likeness/echoes.h"
#include "services/lib/likeness/pixels.h"
#include "steadyhand/v1/expectation.pb.h"

namespace steadyhand::likeness {

// The parts of a screen that belong to what is in front: the window and its overlays, or else all.
// They are in the frame's pixels, without the rim that scaling mixes with what lies behind.
std::vector<Rect> AreasOf(const v1::Front& front, const FrameScale& scale);

// The pixels of a frame. INVALID_ARGUMENT unless `png` has its size.
absl::StatusOr<image::Bitmap> DecodeFrame(const v1::Frame& frame, absl::string_view png);

struct Finding {
  // What speaks against sending the input. Empty if nothing does.
  std::string doubt;
  // How far the targets have moved, in native pixels.
  Offset shift;
};

// Tells whether a screen is the one that an `Expect` describes. Every pixel in front must be
// accounted for, the caret too, since that may be all that shows where keys will go.
class Comparison {
 public:
  // `pixels` are those of its frame. Both outlive this.
  Comparison(const v1::Expect& expect, BitmapView pixels);

  // Without `echoes`, it is quick, and a line that repeats a value is a doubt.
  Finding Compare(BitmapView screen, const v1::Front& front, EchoFinder* echoes) const;

 private:
  // The screen moved back by `shift`, and scaled as the frame was, so that equal means equal.
  image::Bitmap Aligned(BitmapView screen, Offset shift) const;
  Differences DifferencesFrom(BitmapView aligned) const;
  void ForgiveHover(Offset pointer, Differences& differences) const;
  void ForgiveEchoes(BitmapView aligned, EchoFinder* echoes, Differences& differences) const;
  bool Suffices(const Differences& differences) const;

  // For content that has moved within its window: the place that is looked for, and by how much
  // more than the window that has moved. `along` is aligned by that too.
  std::optional<Offset> Anchor() const;
  Rect PartAround(Offset anchor, Rect reach) const;
  std::optional<Offset> FindMovedContent(BitmapView screen, Offset shift) const;
  bool IsExplainedBy(Offset content, BitmapView along, BitmapView aligned, Differences differences,
                     EchoFinder* echoes) const;

  // `aligned` has the content in its old place.
  Finding CheckIgnoredAreas(BitmapView aligned, Finding otherwise) const;
  Finding CompareOutsideTargets(BitmapView screen, Offset shift) const;
  std::string Describe(Rect area) const;

  const v1::Expect& expect_;
  const BitmapView pixels_;
  const FrameScale scale_;
  // Both in the frame's pixels.
  const std::vector<Rect> areas_;
  std::vector<Rect> ignored_;
};

}  // namespace steadyhand::likeness
