#include "published.hpp"

BENCH_DEVICE void convolve(int first_block_y, const float* in, float* out, int rows, int columns,
                           const convolution::Filter& filter) {
  convolution::filter_pixel(in, out, rows, columns,
                            (first_block_y + blockIdx.y) * blockDim.y + threadIdx.y,
                            blockIdx.x * blockDim.x + threadIdx.x, filter);
}

#if defined(C0)
extern "C" __global__ void literal(int first_block_y, const float* __restrict__ in,
                                   float* __restrict__ out, int rows, int columns) {
  convolve(first_block_y, in, out, rows, columns, {{C0, C1, C2, C3, C4, C5, C6, C7, C8}});
}
#else
extern "C" __global__ void argument(int first_block_y, const float* __restrict__ in,
                                    float* __restrict__ out, int rows, int columns, float c0,
                                    float c1, float c2, float c3, float c4, float c5, float c6,
                                    float c7, float c8) {
  convolve(first_block_y, in, out, rows, columns, {{c0, c1, c2, c3, c4, c5, c6, c7, c8}});
}

// CUDA has no specialization constants. DPC++ emulates them for it with a buffer, and so does this.
extern "C" __global__ void specialized(int first_block_y, const float* __restrict__ in,
                                       float* __restrict__ out, int rows, int columns,
                                       const convolution::Filter* __restrict__ filter) {
  convolve(first_block_y, in, out, rows, columns, *filter);
}
#endif
