#include "tuned.hpp"

extern "C" __global__ void __launch_bounds__(THREADS)
    convolve(const float* __restrict__ in, float* __restrict__ out, int rows, int columns, float c0,
             float c1, float c2, float c3, float c4, float c5, float c6, float c7, float c8) {
  const auto thread = static_cast<unsigned long long>(blockIdx.x) * THREADS + threadIdx.x;
  convolution::filter_patch<ROWS, WIDTH>(in, out, rows, columns, thread,
                                         {{c0, c1, c2, c3, c4, c5, c6, c7, c8}});
}
