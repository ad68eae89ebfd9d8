#include "published.hpp"

void stencil(sycl::nd_item<2> item, const REAL* in, REAL* out, int n) {
  prk::apply<REAL, RADIUS, STAR>(in, out, n, item.get_global_id(0), item.get_global_id(1));
}

void increment(sycl::nd_item<2> item, REAL* in, int n) {
  prk::add_one(in, n, item.get_global_id(0), item.get_global_id(1));
}
