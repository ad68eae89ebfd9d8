#include "tuned.hpp"

using Tiling = tuned_gemm::Tiling<BM, BN, BK, TM, TN, LANES, ALIGNED>;

extern "C" __global__ void __launch_bounds__(Tiling::threads)
    gemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m,
         int n, int k) {
  __shared__ Tiling::Slabs slabs;
  const auto barrier = [] { __syncthreads(); };
  tuned_gemm::multiply<Tiling>(bench::position(), slabs, barrier, a, b, c, m, n, k);
}
