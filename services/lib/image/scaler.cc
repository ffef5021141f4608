#include "services/lib/image/scaler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "services/lib/image/resample.h"

namespace steadyhand::image {
namespace {

constexpr size_t kChannels = BitmapView::kPixelBytes;
constexpr double kRadius = 2;

// Keys's cubic. Catmull-Rom is the same curve with -0.5, costs the same, and blurs small text more:
// on a page of it, 35 dB against Lanczos where this gives 40.
double Cubic(double distance) {
  constexpr double kSharpness = -0.75;
  const double x = std::abs(distance);
  if (x < 1) return ((kSharpness + 2) * x - (kSharpness + 3)) * x * x + 1;
  if (x < kRadius) return kSharpness * (((x - 5) * x + 8) * x - 4);
  return 0;
}

// Rounds the running sum, so that the weights add up to exactly one and flat colours stay as
// they are.
void AppendNormalised(const std::vector<double>& shares, std::vector<int16_t>& weights) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  double sum = 0;
  int64_t given = 0;
  for (const double share : shares) {
    sum += share;
    const int64_t due = std::llround(sum / total * kWeightOne);
    weights.push_back(static_cast<int16_t>(due - given));
    given = due;
  }
}

}  // namespace

Scaler::Filter Scaler::MakeFilter(int from, int to) {
  const double step = static_cast<double>(from) / to;
  // When shrinking, the filter widens to cover every input.
  const double spread = std::max(step, 1.0);
  Filter filter{.taps = std::min(from, static_cast<int>(std::ceil(2 * kRadius * spread)))};
  std::vector<double> shares(filter.taps);
  for (int i = 0; i < to; ++i) {
    const double centre = (i + 0.5) * step - 0.5;
    const int first = static_cast<int>(std::floor(centre - kRadius * spread)) + 1;
    const int start = std::clamp(first, 0, from - filter.taps);
    for (int tap = 0; tap < filter.taps; ++tap) {
      shares[tap] = Cubic((start + tap - centre) / spread);
    }
    filter.starts.push_back(start);
    AppendNormalised(shares, filter.weights);
  }
  return filter;
}

// Repeats each weight for every channel, and makes both counts even with weights of zero.
Scaler::Filter Scaler::LayOutForColumns(const Filter& filter) {
  Filter wide{.taps = filter.taps + filter.taps % 2, .starts = filter.starts};
  wide.starts.resize(filter.starts.size() + filter.starts.size() % 2);
  wide.weights.resize(wide.starts.size() * wide.taps * kChannels);
  for (size_t x = 0; x < filter.starts.size(); ++x) {
    for (int tap = 0; tap < filter.taps; ++tap) {
      std::fill_n(&wide.weights[(x * wide.taps + tap) * kChannels], kChannels,
                  filter.weights[x * filter.taps + tap]);
    }
  }
  return wide;
}

Scaler::Scaler(Size from, Size to)
    : from_(from),
      to_(to),
      rows_(MakeFilter(from.height, to.height)),
      columns_(LayOutForColumns(MakeFilter(from.width, to.width))),
      // The padding tap may lie one pixel past the row.
      blended_((from.width + 1) * kChannels),
      pixels_(columns_.starts.size() * kChannels) {}

const uint8_t* Scaler::Row(BitmapView source, int y) {
  BlendRows(source.Row(rows_.starts[y]), source.stride,
            &rows_.weights[static_cast<size_t>(y) * rows_.taps], rows_.taps,
            from_.width * kChannels, blended_.data());
  BlendColumns(blended_.data(), columns_.starts.data(), columns_.weights.data(), columns_.taps,
               static_cast<int>(columns_.starts.size()), pixels_.data());
  return pixels_.data();
}

}  // namespace steadyhand::image
