#include "services/lib/image/resample.h"

#include <algorithm>

// Highway compiles this file once for each instruction set. These would add little but build time.
#define HWY_DISABLED_TARGETS \
  (HWY_SSE4 | (HWY_AVX2 - 1) | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "services/lib/image/resample.cc"
#include <hwy/foreach_target.h>
// This one comes second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace steadyhand::image::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A byte enters with seven bits of fraction, and each of the two multiplications drops one.
constexpr int kInputShift = 7;
constexpr int kOutputShift = 5;
constexpr int kOutputHalf = 1 << (kOutputShift - 1);
constexpr ptrdiff_t kChannels = 4;

// What MulFixedPoint15 does to a lane, so that every processor gives the same pixels.
inline int Multiply(int value, int weight) { return (value * weight + (1 << 14)) >> 15; }

void BlendRows(const uint8_t* first_row, ptrdiff_t stride, const int16_t* weights, int taps,
               size_t bytes, int16_t* blended) {
  size_t i = 0;
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  const hn::ScalableTag<int16_t> words;
  const hn::Rebind<uint8_t, decltype(words)> octets;
  const size_t lanes = hn::Lanes(words);
  for (; i + 4 * lanes <= bytes; i += 4 * lanes) {
    auto a = hn::Zero(words), b = a, c = a, d = a;
    for (int tap = 0; tap < taps; ++tap) {
      const uint8_t* from = first_row + tap * stride + i;
      const auto weight = hn::Set(words, weights[tap]);
      const auto term = [&](size_t part) HWY_ATTR {
        const auto values = hn::PromoteTo(words, hn::LoadU(octets, from + part * lanes));
        return hn::MulFixedPoint15(hn::ShiftLeft<kInputShift>(values), weight);
      };
      a = hn::Add(a, term(0));
      b = hn::Add(b, term(1));
      c = hn::Add(c, term(2));
      d = hn::Add(d, term(3));
    }
    hn::StoreU(a, words, blended + i);
    hn::StoreU(b, words, blended + i + lanes);
    hn::StoreU(c, words, blended + i + 2 * lanes);
    hn::StoreU(d, words, blended + i + 3 * lanes);
  }
#endif
  for (; i < bytes; ++i) {
    int sum = 0;
    for (int tap = 0; tap < taps; ++tap) {
      sum += Multiply((first_row + tap * stride)[i] << kInputShift, weights[tap]);
    }
    blended[i] = static_cast<int16_t>(sum);
  }
}

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

// A vector holds two pixels: two taps while summing, and two results at the end.
HWY_INLINE void BlendPairs(const int16_t* blended, const int* starts, const int16_t* weights,
                           int taps, int width, uint8_t* pixels) {
  const hn::Full128<int16_t> words;
  const hn::Rebind<uint8_t, decltype(words)> octets;
  const ptrdiff_t span = taps * kChannels;
  const auto halves = [&](int x) HWY_ATTR {
    const int16_t* from = blended + starts[x] * kChannels;
    auto sum = hn::Zero(words);
    for (ptrdiff_t i = 0; i < span; i += 2 * kChannels) {
      sum = hn::Add(sum, hn::MulFixedPoint15(hn::LoadU(words, from + i),
                                             hn::LoadU(words, weights + x * span + i)));
    }
    return sum;
  };
  for (int x = 0; x < width; x += 2) {
    const auto left = halves(x);
    const auto right = halves(x + 1);
    const auto both =
        hn::Add(hn::ConcatLowerLower(words, right, left), hn::ConcatUpperUpper(words, right, left));
    const auto rounded = hn::ShiftRight<kOutputShift>(hn::Add(both, hn::Set(words, kOutputHalf)));
    hn::StoreU(hn::DemoteTo(octets, rounded), octets, pixels + x * kChannels);
  }
}

void BlendColumns(const int16_t* blended, const int* starts, const int16_t* weights, int taps,
                  int width, uint8_t* pixels) {
  // Constants let the compiler unroll enlarging, and shrinking by up to a third.
  if (taps == 4) {
    BlendPairs(blended, starts, weights, 4, width, pixels);
  } else if (taps == 6) {
    BlendPairs(blended, starts, weights, 6, width, pixels);
  } else {
    BlendPairs(blended, starts, weights, taps, width, pixels);
  }
}

#else

void BlendColumns(const int16_t* blended, const int* starts, const int16_t* weights, int taps,
                  int width, uint8_t* pixels) {
  const ptrdiff_t span = taps * kChannels;
  for (int x = 0; x < width; ++x) {
    for (ptrdiff_t channel = 0; channel < kChannels; ++channel) {
      int sum = kOutputHalf;
      for (ptrdiff_t i = channel; i < span; i += kChannels) {
        sum += Multiply(blended[starts[x] * kChannels + i], weights[x * span + i]);
      }
      *pixels++ = static_cast<uint8_t>(std::clamp(sum >> kOutputShift, 0, 255));
    }
  }
}

#endif

}  // namespace steadyhand::image::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace steadyhand::image {

HWY_EXPORT(BlendRows);
HWY_EXPORT(BlendColumns);

void BlendRows(const uint8_t* first_row, ptrdiff_t stride, const int16_t* weights, int taps,
               size_t bytes, int16_t* blended) {
  HWY_DYNAMIC_DISPATCH(BlendRows)(first_row, stride, weights, taps, bytes, blended);
}

void BlendColumns(const int16_t* blended, const int* starts, const int16_t* weights, int taps,
                  int width, uint8_t* pixels) {
  HWY_DYNAMIC_DISPATCH(BlendColumns)(blended, starts, weights, taps, width, pixels);
}

}  // namespace steadyhand::image
#endif
