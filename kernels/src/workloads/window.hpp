// One pass over a grid in which each point comes from its 3 x 3 neighbourhood, at the speed of a
// copy.
//
// A thread owns Rows rows of Width adjacent points. It asks for all its input before it uses any,
// so that enough loads are in flight to fill the memory bus. Threads are numbered across the whole
// grid, so that none idles, whatever its shape.
#pragma once

#include "portable.hpp"

namespace window {

// `rule(at, row, column)` gives a point's new value. `at(down, right)` is a neighbour's old one,
// and zero off the grid. A neighbour that the rule never asks for is never loaded.
template <int Rows, int Width, class Rule>
BENCH_DEVICE void apply(const float* in, float* out, int rows, int columns,
                        unsigned long long thread, Rule rule) {
  const unsigned threads_across = columns / Width;
  const int top = static_cast<int>(thread / threads_across) * Rows;
  const int left = static_cast<int>(thread % threads_across) * Width;
  if (top >= rows) return;
  const bench::Offset corner = bench::Offset{top} * columns + left;

  float values[Rows + 2][Width + 2] = {};
#pragma unroll
  for (int row = -1; row <= Rows; ++row) {
    const float* line = in + corner + row * columns;
    const bool inside = top + row >= 0 && top + row < rows;
    bench::Pack<float, Width> pack = {};
    if (inside) pack = bench::load<Width>(line);
    if (inside && left > 0) values[row + 1][0] = line[-1];
    if (inside && left + Width < columns) values[row + 1][Width + 1] = line[Width];
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) values[row + 1][lane + 1] = pack.at[lane];
  }

#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    bench::Pack<float, Width> results;
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) {
      const auto at = [&](int down, int right) { return values[row + 1 + down][lane + 1 + right]; };
      results.at[lane] = rule(at, top + row, left + lane);
    }
    if (top + row < rows) bench::store(out + corner + row * columns, results);
  }
}

}  // namespace window
