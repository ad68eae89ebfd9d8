#include "tuned.hpp"

void convolve(sycl::nd_item<1> item, const float* in, float* out, int rows, int columns, float c0,
              float c1, float c2, float c3, float c4, float c5, float c6, float c7, float c8) {
  const auto thread = item.get_group(0) * THREADS + item.get_local_id(0);
  convolution::filter_patch<ROWS, WIDTH>(in, out, rows, columns, thread,
                                         {{c0, c1, c2, c3, c4, c5, c6, c7, c8}});
}
