// The micro-benchmark's kernel: a thread for each pixel, and a test for each tap.
#pragma once

#include "filter.hpp"

namespace convolution {

BENCH_DEVICE void filter_pixel(const float* in, float* out, int rows, int columns, int row,
                               int column, const Filter& filter) {
  if (row >= rows || column >= columns) return;
  const bench::Offset centre = bench::Offset{row} * columns + column;
  float sum = 0;
#pragma unroll
  for (int down = -1; down <= 1; ++down) {
    if (row + down < 0 || row + down >= rows) continue;
#pragma unroll
    for (int right = -1; right <= 1; ++right) {
      if (column + right < 0 || column + right >= columns) continue;
      sum += filter.at[3 * (down + 1) + right + 1] * in[centre + down * columns + right];
    }
  }
  out[centre] = sum;
}

}  // namespace convolution
