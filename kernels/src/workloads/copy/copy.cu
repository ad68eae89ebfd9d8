#include "copy.hpp"

extern "C" __global__ void copy(const float* __restrict__ from, float* __restrict__ to,
                                bench::Offset length) {
  copy_pack<WIDTH>(from, to, length, bench::Offset{blockIdx.x} * blockDim.x + threadIdx.x);
}
