#include "services/lib/observation/phrases.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/image/rect.h"
#include "services/lib/observation/geometry.h"

namespace steadyhand::observation {
namespace {

constexpr size_t kMaxQuotedBytes = 300;

// How many rows of pixels the two have in common.
int SharedHeight(const v1::Region& a, const v1::Region& b) {
  return std::min(a.y() + a.height(), b.y() + b.height()) - std::max(a.y(), b.y());
}

bool AreLevel(const v1::Region& a, const v1::Region& b) {
  return 2 * SharedHeight(a, b) > std::min(a.height(), b.height());
}

// In a monospaced font a space is as wide as a letter, and wider than a short one is tall.
int WidestSpace(const v1::Word& word) {
  const int letter = word.bounds().width() / static_cast<int>(word.text().size());
  return std::max(word.bounds().height(), letter * 7 / 4);
}

bool Follows(const v1::Word& word, const v1::Word& before) {
  const int gap = word.bounds().x() - before.bounds().x() - before.bounds().width();
  return AreLevel(word.bounds(), before.bounds()) &&
         gap <= std::max(WidestSpace(word), WidestSpace(before));
}

void SortForReading(std::vector<Phrase>& phrases) {
  const auto height = [](const Phrase& phrase) { return MiddleOf(BoundsOf(phrase)).y(); };
  const auto left = [](const Phrase& phrase) { return phrase.front().bounds().x(); };
  std::ranges::stable_sort(phrases, {}, height);
  for (auto row = phrases.begin(); row != phrases.end();) {
    const v1::Region first = BoundsOf(*row);
    const auto next_row = std::find_if(row + 1, phrases.end(), [&](const Phrase& phrase) {
      return !AreLevel(first, BoundsOf(phrase));
    });
    std::ranges::stable_sort(row, next_row, {}, left);
    row = next_row;
  }
}

}  // namespace

std::vector<Phrase> ArrangeInPhrases(std::vector<v1::Word> words) {
  std::ranges::stable_sort(words, {}, [](const v1::Word& word) { return word.bounds().x(); });
  std::vector<Phrase> phrases;
  for (v1::Word& word : words) {
    Phrase* best = nullptr;
    int most_shared = 0;
    for (Phrase& phrase : phrases) {
      const int shared = SharedHeight(word.bounds(), phrase.back().bounds());
      if (shared <= most_shared || !Follows(word, phrase.back())) continue;
      best = &phrase;
      most_shared = shared;
    }
    (best != nullptr ? *best : phrases.emplace_back()).push_back(std::move(word));
  }
  SortForReading(phrases);
  for (int i = 0; i < std::ssize(phrases); ++i) {
    for (v1::Word& word : phrases[i]) word.set_line(i + 1);
  }
  return phrases;
}

std::string TextOf(std::span<const v1::Word> words) {
  std::string text = words.front().text();
  for (const v1::Word& word : words.subspan(1)) absl::StrAppend(&text, " ", word.text());
  return text;
}

v1::Region BoundsOf(std::span<const v1::Word> words) {
  image::Rect bounds;
  for (const v1::Word& word : words) bounds = Union(bounds, ToRect(word.bounds()));
  return ToRegion(bounds);
}

std::string QuoteWhole(const std::string& text) {
  return text.size() <= kMaxQuotedBytes ? Quote(text) : "(a long text)";
}

}  // namespace steadyhand::observation
