#include "tuned.hpp"

extern "C" __global__ void __launch_bounds__(THREADS_X* THREADS_Y)
    fused(int first_block_y, const REAL* __restrict__ in, REAL* __restrict__ next_in,
          REAL* __restrict__ out, int n) {
  const int top = ((first_block_y + blockIdx.y) * THREADS_Y + threadIdx.y) * ROWS;
  const int left = (blockIdx.x * THREADS_X + threadIdx.x) * WIDTH;
  prk::fused_pass<REAL, RADIUS, STAR, ROWS, WIDTH>(in, next_in, out, n, top, left);
}
