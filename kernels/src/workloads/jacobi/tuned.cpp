#include "tuned.hpp"

void sweeps(sycl::nd_item<2> item,
            bench::Local<jacobi::Edges<THREADS_X, THREADS_Y, PATCH_ROWS, PATCH_COLUMNS>> edges,
            int first_block_y, const float* from, float* to, int rows, int columns, int count) {
  const auto barrier = [&] { sycl::group_barrier(item.get_group()); };
  jacobi::sweeps<WIDTH, OVERHANG>(bench::position(item).below(first_block_y), *edges, barrier, from,
                                  to, rows, columns, count);
}

void sweep_once(sycl::nd_item<1> item, const float* from, float* to, int rows, int columns) {
  const auto thread = item.get_group(0) * WINDOW_THREADS + item.get_local_id(0);
  jacobi::sweep_once<WINDOW_ROWS, WIDTH>(from, to, rows, columns, thread);
}
