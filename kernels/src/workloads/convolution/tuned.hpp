#pragma once

#include "filter.hpp"
#include "window.hpp"

namespace convolution {

template <int Rows, int Width>
BENCH_DEVICE void filter_patch(const float* in, float* out, int rows, int columns,
                               unsigned long long thread, const Filter& filter) {
  window::apply<Rows, Width>(in, out, rows, columns, thread, [&](auto at, int, int) {
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < 9; ++tap) sum += filter.at[tap] * at(tap / 3 - 1, tap % 3 - 1);
    return sum;
  });
}

}  // namespace convolution
