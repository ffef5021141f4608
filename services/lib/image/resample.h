#pragma once

#include <cstddef>
#include <cstdint>

// The scaler's inner loops, which run with the best instructions that the processor has. A weight
// is a fraction of kWeightOne. Between the two steps a row has 16 bits a channel.
namespace steadyhand::image {

inline constexpr int kWeightOne = 1 << 14;

// Sums `taps` rows of `bytes` bytes, `stride` apart, each times its weight.
void BlendRows(const uint8_t* first_row, ptrdiff_t stride, const int16_t* weights, int taps,
               size_t bytes, int16_t* blended);

// Makes `width` pixels, each from the `taps` pixels of `blended` that begin at its entry in
// `starts`. `weights` has one entry for each channel of each tap of each pixel. `width` and `taps`
// are even.
void BlendColumns(const int16_t* blended, const int* starts, const int16_t* weights, int taps,
                  int width, uint8_t* pixels);

}  // namespace steadyhand::image
