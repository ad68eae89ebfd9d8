#include "published.hpp"

void sweep(sycl::nd_item<2> item, bench::Local<jacobi::Tile<BM, BN, BK>> tile, int first_block_y,
           const float* from, float* to, int rows, int columns) {
  const auto barrier = [&] { sycl::group_barrier(item.get_group()); };
  jacobi::sweep<TM, TN>(bench::position(item).below(first_block_y), *tile, barrier, from, to, rows,
                        columns);
}
