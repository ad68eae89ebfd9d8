#include "published.hpp"

void gemm(sycl::nd_item<2> item, bench::Local<paper_gemm::Slabs<BM, BN, BK>> slabs,
          int first_block_y, const float* a, const float* b, float* c, int m, int n, int k,
          float alpha, float beta) {
  const auto barrier = [&] { sycl::group_barrier(item.get_group()); };
  paper_gemm::multiply<TM, TN, GUARDED>(bench::position(item).below(first_block_y), *slabs, barrier,
                                        a, b, c, m, n, k, alpha, beta);
}
