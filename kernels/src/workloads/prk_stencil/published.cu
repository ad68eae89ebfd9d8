#include "published.hpp"

// With ROW_FROM_X, neighbouring threads are a whole row apart in memory, as in PRK's program.
__device__ int x() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}
__device__ int y() {
  return blockIdx.y * blockDim.y + threadIdx.y;
}
__device__ int row() {
  return ROW_FROM_X ? x() : y();
}
__device__ int column() {
  return ROW_FROM_X ? y() : x();
}

extern "C" __global__ void __launch_bounds__(THREADS)
    stencil(const REAL* __restrict__ in, REAL* __restrict__ out, int n) {
  prk::apply<REAL, RADIUS, STAR>(in, out, n, row(), column());
}

extern "C" __global__ void increment(REAL* in, int n) {
  prk::add_one(in, n, row(), column());
}
