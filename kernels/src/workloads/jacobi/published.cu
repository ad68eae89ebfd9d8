#include "published.hpp"

extern "C" __global__ void __launch_bounds__((BM / TM) * (BN / TN))
    sweep(int first_block_y, const float* __restrict__ from, float* __restrict__ to, int rows,
          int columns) {
  __shared__ jacobi::Tile<BM, BN, BK> tile;
  const auto barrier = [] { __syncthreads(); };
  jacobi::sweep<TM, TN>(bench::position().below(first_block_y), tile, barrier, from, to, rows,
                        columns);
}
