#include "published.hpp"

BENCH_DEVICE void convolve(sycl::nd_item<2> item, int first_block_y, const float* in, float* out,
                           int rows, int columns, const convolution::Filter& filter) {
  const bench::Position at = bench::position(item).below(first_block_y);
  const int height = item.get_local_range(0), width = item.get_local_range(1);
  convolution::filter_pixel(in, out, rows, columns, at.block_y * height + at.thread_y,
                            at.block_x * width + at.thread_x, filter);
}

#if defined(C0)
void literal(sycl::nd_item<2> item, int first_block_y, const float* in, float* out, int rows,
             int columns) {
  convolve(item, first_block_y, in, out, rows, columns, {{C0, C1, C2, C3, C4, C5, C6, C7, C8}});
}
#else
void argument(sycl::nd_item<2> item, int first_block_y, const float* in, float* out, int rows,
              int columns, float c0, float c1, float c2, float c3, float c4, float c5, float c6,
              float c7, float c8) {
  convolve(item, first_block_y, in, out, rows, columns, {{c0, c1, c2, c3, c4, c5, c6, c7, c8}});
}

void specialized(sycl::nd_item<2> item, bench::Specialized<convolution::Filter> filter,
                 int first_block_y, const float* in, float* out, int rows, int columns) {
  convolve(item, first_block_y, in, out, rows, columns, filter.value);
}
#endif
