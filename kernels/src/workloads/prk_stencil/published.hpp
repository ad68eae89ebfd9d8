// PRK's two kernels: a thread for each point, and no shared memory.
#pragma once

#include "weights.hpp"

namespace prk {

template <class Real, int Radius, bool Star>
BENCH_DEVICE void apply(const Real* in, Real* out, int n, int row, int column) {
  if (row < Radius || row >= n - Radius || column < Radius || column >= n - Radius) return;
  const bench::Offset centre = bench::Offset{row} * n + column;
  Real sum = 0;
#pragma unroll
  for (int down = -Radius; down <= Radius; ++down) {
#pragma unroll
    for (int right = -Radius; right <= Radius; ++right) {
      const Real factor = weight<Real, Radius, Star>(down, right);
      if (factor != 0) sum += factor * in[centre + down * n + right];
    }
  }
  out[centre] += sum;
}

template <class Real>
BENCH_DEVICE void add_one(Real* in, int n, int row, int column) {
  if (row < n && column < n) in[bench::Offset{row} * n + column] += 1;
}

}  // namespace prk
