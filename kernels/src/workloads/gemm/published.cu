#include "published.hpp"

extern "C" __global__ void __launch_bounds__((BM / TM) * (BN / TN))
    gemm(int first_block_y, const float* __restrict__ a, const float* __restrict__ b,
         float* __restrict__ c, int m, int n, int k, float alpha, float beta) {
  __shared__ paper_gemm::Slabs<BM, BN, BK> slabs;
  const auto barrier = [] { __syncthreads(); };
  paper_gemm::multiply<TM, TN, GUARDED>(bench::position().below(first_block_y), slabs, barrier, a,
                                        b, c, m, n, k, alpha, beta);
}
