// A thread owns Rows rows of Width adjacent pixels. It asks for all its input before it uses any,
// so that enough loads are in flight to fill the memory bus.
//
// Threads are numbered across the whole image, so that none idles, whatever its shape.
#pragma once

#include "filter.hpp"

namespace convolution {

template <int Rows, int Width>
BENCH_DEVICE void filter_patch(const float* in, float* out, int rows, int columns,
                               unsigned long long thread, const Filter& filter) {
  const unsigned threads_across = columns / Width;
  const int top = static_cast<int>(thread / threads_across) * Rows;
  const int left = static_cast<int>(thread % threads_across) * Width;
  if (top >= rows) return;
  const bench::Offset corner = bench::Offset{top} * columns + left;

  float window[Rows + 2][Width + 2] = {};
#pragma unroll
  for (int row = -1; row <= Rows; ++row) {
    const float* line = in + corner + row * columns;
    const bool inside = top + row >= 0 && top + row < rows;
    bench::Pack<float, Width> pack = {};
    if (inside) pack = bench::load<Width>(line);
    if (inside && left > 0) window[row + 1][0] = line[-1];
    if (inside && left + Width < columns) window[row + 1][Width + 1] = line[Width];
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) window[row + 1][lane + 1] = pack.at[lane];
  }

#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    bench::Pack<float, Width> sums = {};
#pragma unroll
    for (int tap = 0; tap < 9; ++tap) {
#pragma unroll
      for (int lane = 0; lane < Width; ++lane)
        sums.at[lane] += filter.at[tap] * window[row + tap / 3][lane + tap % 3];
    }
    if (top + row < rows) bench::store(out + corner + row * columns, sums);
  }
}

}  // namespace convolution
