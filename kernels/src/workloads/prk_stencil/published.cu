#include "published.hpp"

struct Place {
  int row;
  int column;
};

// With ROW_FROM_X, neighbouring threads are a whole row apart in memory, as in PRK's program.
__device__ Place place(int first_block_y) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = (first_block_y + blockIdx.y) * blockDim.y + threadIdx.y;
  return ROW_FROM_X ? Place{x, y} : Place{y, x};
}

extern "C" __global__ void __launch_bounds__(THREADS)
    stencil(int first_block_y, const REAL* __restrict__ in, REAL* __restrict__ out, int n) {
  const auto [row, column] = place(first_block_y);
  prk::apply<REAL, RADIUS, STAR>(in, out, n, row, column);
}

extern "C" __global__ void increment(int first_block_y, REAL* in, int n) {
  const auto [row, column] = place(first_block_y);
  prk::add_one(in, n, row, column);
}
