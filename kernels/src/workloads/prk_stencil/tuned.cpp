#include "tuned.hpp"

void fused(sycl::nd_item<2> item, int first_block_y, const REAL* in, REAL* next_in, REAL* out,
           int n) {
  const int top = (first_block_y * THREADS_Y + static_cast<int>(item.get_global_id(0))) * ROWS;
  const int left = static_cast<int>(item.get_global_id(1)) * WIDTH;
  prk::fused_pass<REAL, RADIUS, STAR, ROWS, WIDTH>(in, next_in, out, n, top, left);
}
