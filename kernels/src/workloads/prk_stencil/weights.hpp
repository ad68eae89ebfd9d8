// PRK's weights, as constants that unrolled loops fold into their instructions.
#pragma once

#include "portable.hpp"

namespace prk {

BENCH_DEVICE constexpr int magnitude(int value) {
  return value < 0 ? -value : value;
}

// The weight of the point `down` rows and `right` columns from the centre.
template <class Real, int Radius, bool Star>
BENCH_DEVICE constexpr Real weight(int down, int right) {
  const int outer = magnitude(down) > magnitude(right) ? down : right;
  const int ring = magnitude(outer);
  if (ring == 0 || ring > Radius) return 0;
  if (Star) return down == 0 || right == 0 ? Real{1} / (2 * outer * Radius) : 0;
  if (down == -right) return 0;
  return Real{1} / (4 * outer * Radius * (down == right ? 1 : 2 * ring - 1));
}

}  // namespace prk
