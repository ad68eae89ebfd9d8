#include "tuned.hpp"

extern "C" __global__ void __launch_bounds__(THREADS_X* THREADS_Y)
    sweeps(int first_block_y, const float* __restrict__ from, float* __restrict__ to, int rows,
           int columns, int count) {
  __shared__ jacobi::Edges<THREADS_X, THREADS_Y, PATCH_ROWS, PATCH_COLUMNS> edges;
  const auto barrier = [] { __syncthreads(); };
  jacobi::sweeps<WIDTH, OVERHANG>(bench::position().below(first_block_y), edges, barrier, from, to,
                                  rows, columns, count);
}

extern "C" __global__ void __launch_bounds__(WINDOW_THREADS)
    sweep_once(const float* __restrict__ from, float* __restrict__ to, int rows, int columns) {
  const auto thread = static_cast<unsigned long long>(blockIdx.x) * WINDOW_THREADS + threadIdx.x;
  jacobi::sweep_once<WINDOW_ROWS, WIDTH>(from, to, rows, columns, thread);
}
