// The stencil and the increment in one pass: each array is read once and written once.
//
// A thread owns Rows rows of Width adjacent points. It reads each input row that they reach once,
// and adds it to every sum that it enters. All loops unroll, so zero weights and their loads
// vanish.
#pragma once

#include "weights.hpp"

namespace prk {

// One row of weights times one line of input. The weights are template constants: left for the
// optimiser to fold after unrolling, a grid of radius 5 takes 20 s to compile.
template <int Radius, bool Star, int Down, int Right, class Real, int Width>
BENCH_DEVICE void add_taps(Real (&sums)[Width], const Real* line) {
  constexpr Real factor = weight<Real, Radius, Star>(Down, Right);
  if constexpr (factor != 0) {
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) sums[lane] += factor * line[lane + Right];
  }
  if constexpr (Right < Radius) add_taps<Radius, Star, Down, Right + 1>(sums, line);
}

// Adds input row `source` to each row of sums that it enters.
template <int Radius, bool Star, int Down, class Real, int Rows, int Width>
BENCH_DEVICE void add_line(Real (&sums)[Rows][Width], int source, const Real* line) {
  const int row = source - Down;
  if (row >= 0 && row < Rows) add_taps<Radius, Star, Down, -Radius>(sums[row], line);
  if constexpr (Down < Radius) add_line<Radius, Star, Down + 1>(sums, source, line);
}

template <class Real, int Radius, bool Star, int Rows, int Width>
BENCH_DEVICE void fused_pass(const Real* in, Real* next_in, Real* out, int n, int top, int left) {
  using Pack = bench::Pack<Real, Width>;
  constexpr int halo_packs = (Radius + Width - 1) / Width;
  if (top >= n || left >= n) return;

  // Places off the grid are clamped, not skipped: what they give reaches only the border, whose
  // sums are dropped.
  const auto row_start = [&](int down) {
    return bench::Offset{bench::clamp(top + down, 0, n - 1)} * n;
  };

  Pack outputs[Rows], centres[Rows];
#pragma unroll
  for (int row = 0; row < Rows; ++row)
    outputs[row] = bench::load<Width>(out + row_start(row) + left);

  Real sums[Rows][Width] = {};
#pragma unroll
  for (int source = -Radius; source < Rows + Radius; ++source) {
    Real line[(2 * halo_packs + 1) * Width];
#pragma unroll
    for (int pack = -halo_packs; pack <= halo_packs; ++pack) {
      const int column = pack == 0 ? left : bench::clamp(left + pack * Width, 0, n - Width);
      const Pack values = bench::load<Width>(in + row_start(source) + column);
      if (pack == 0 && source >= 0 && source < Rows) centres[source] = values;
#pragma unroll
      for (int lane = 0; lane < Width; ++lane)
        line[(halo_packs + pack) * Width + lane] = values.at[lane];
    }
    add_line<Radius, Star, -Radius>(sums, source, line + halo_packs * Width);
  }

#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    const bool inner_row = top + row >= Radius && top + row < n - Radius;
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) {
      const bool inner = inner_row && left + lane >= Radius && left + lane < n - Radius;
      outputs[row].at[lane] += inner ? sums[row][lane] : Real{0};
      centres[row].at[lane] += 1;
    }
    if (top + row < n) {
      bench::store(out + row_start(row) + left, outputs[row]);
      bench::store(next_in + row_start(row) + left, centres[row]);
    }
  }
}

}  // namespace prk
