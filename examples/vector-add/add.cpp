#include <sycl/sycl.hpp>

// BLOCK and PER_THREAD come from the suite.
void add(sycl::nd_item<1> item, const float* a, const float* b, float* c, int n) {
  const int first = item.get_group(0) * BLOCK * PER_THREAD + item.get_local_id(0);
#pragma unroll
  for (int step = 0; step < PER_THREAD; ++step) {
    const int i = first + step * BLOCK;
    if (i < n) c[i] = a[i] + b[i];
  }
}

void plain_add(sycl::nd_item<1> item, const float* a, const float* b, float* c, int n) {
  const int i = item.get_global_id(0);
  if (i < n) c[i] = a[i] + b[i];
}
