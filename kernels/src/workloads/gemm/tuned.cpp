#include "tuned.hpp"

using Tiling = tuned_gemm::Tiling<BM, BN, BK, TM, TN, LANES, ALIGNED>;

void gemm(sycl::nd_item<2> item, bench::Local<Tiling::Slabs> slabs, const float* a, const float* b,
          float* c, int m, int n, int k) {
  const auto barrier = [&] { sycl::group_barrier(item.get_group()); };
  tuned_gemm::multiply<Tiling>(bench::position(item), *slabs, barrier, a, b, c, m, n, k);
}
