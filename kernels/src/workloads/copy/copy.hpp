#pragma once

#include "portable.hpp"

template <int Width>
BENCH_DEVICE void copy_pack(const float* from, float* to, bench::Offset length,
                            bench::Offset thread) {
  const bench::Offset first = thread * Width;
  if (first + Width <= length) {
    bench::store(to + first, bench::load<Width>(from + first));
  } else {
    for (bench::Offset index = first; index < length; ++index) to[index] = from[index];
  }
}
