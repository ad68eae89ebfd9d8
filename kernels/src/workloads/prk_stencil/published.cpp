#include "published.hpp"

BENCH_DEVICE int row(sycl::nd_item<2> item, int first_block_y) {
  return first_block_y * item.get_local_range(0) + item.get_global_id(0);
}

void stencil(sycl::nd_item<2> item, int first_block_y, const REAL* in, REAL* out, int n) {
  prk::apply<REAL, RADIUS, STAR>(in, out, n, row(item, first_block_y), item.get_global_id(1));
}

void increment(sycl::nd_item<2> item, int first_block_y, REAL* in, int n) {
  prk::add_one(in, n, row(item, first_block_y), item.get_global_id(1));
}
