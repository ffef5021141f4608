#include "services/lib/likeness/echoes.h"

#include <absl/strings/str_replace.h>

#include "services/lib/base/crypto.h"
#include "services/lib/likeness/words.h"
#include "services/lib/observation/tesseract.h"

namespace steadyhand::likeness {
namespace {

constexpr size_t kMostReadingsKept = 16;

// Characters that many fonts draw alike.
std::string Folded(const std::string& text) {
  return absl::StrReplaceAll(text, {{"O", "0"}, {"l", "1"}, {"I", "1"}, {"|", "1"}});
}

std::string Squeezed(const std::string& text) { return absl::StrReplaceAll(text, {{" ", ""}}); }

// Whether a wide space ends a phrase depends on the letters beside it, and those vary.
std::vector<observation::Phrase> Lines(std::vector<observation::Phrase> phrases) {
  std::vector<observation::Phrase> lines;
  for (observation::Phrase& phrase : phrases) {
    const Rect next = ToRect(observation::BoundsOf(phrase));
    const Rect last = lines.empty() ? Rect() : ToRect(observation::BoundsOf(lines.back()));
    if (next.x > last.x && Meet(Grown(last, 3 * last.height, 0), next)) {
      lines.back().insert(lines.back().end(), phrase.begin(), phrase.end());
    } else {
      lines.push_back(std::move(phrase));
    }
  }
  return lines;
}

}  // namespace

std::vector<Rect> EchoFinder::Find(BitmapView before, BitmapView now, Rect band,
                                   const v1::Expect& expect) {
  std::map<std::string, std::string> changes;
  for (const v1::Substitution& change : expect.substitutions()) {
    changes[Folded(change.before())] = Folded(change.now());
  }
  std::vector<Rect> echoes;
  if (changes.empty()) return echoes;
  for (const observation::Phrase& old : Read(before.Crop(band))) {
    const std::string text = Folded(observation::TextOf(old));
    const std::string expected = ReplaceWords(text, changes);
    if (expected == text) continue;
    const Rect place = ToRect(observation::BoundsOf(old));
    for (const observation::Phrase& phrase : Read(now.Crop(band))) {
      const Rect found = ToRect(observation::BoundsOf(phrase));
      if (!Meet(place, found)) continue;
      if (Squeezed(Folded(observation::TextOf(phrase))) != Squeezed(expected)) continue;
      echoes.push_back(Grown(Moved(Union(place, found), {band.x, band.y}), 5, 4));
    }
  }
  return echoes;
}

std::vector<observation::Phrase> EchoFinder::Read(BitmapView pixels) {
  const image::Bitmap copy = CopyOf(pixels);
  const std::string digest =
      Sha256Hex({reinterpret_cast<const char*>(copy.bytes.data()), copy.bytes.size()});
  if (const auto known = readings_.find(digest); known != readings_.end()) return known->second;
  absl::StatusOr<std::vector<v1::Word>> words = observation::RecogniseWords(pixels, stop_);
  if (!words.ok()) return {};
  if (readings_.size() == kMostReadingsKept) readings_.clear();
  return readings_[digest] = Lines(observation::ArrangeInPhrases(*std::move(words)));
}

}  // namespace steadyhand::likeness
