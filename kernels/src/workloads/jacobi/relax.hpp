#pragma once

#include "portable.hpp"

namespace jacobi {

// The new value of a point. Adding zero changes no result, but it keeps a compiler from fusing
// this product into the next sweep's sum, which would.
BENCH_DEVICE float relax(float centre, float up, float down, float left, float right) {
  const float sum = centre + up + down + left + right;
#if defined(SYCL_LANGUAGE_VERSION)
  return sycl::fma(0.2f, sum, 0.0f);
#else
  return fmaf(0.2f, sum, 0.0f);
#endif
}

}  // namespace jacobi
