#include "occupancy.hpp"

extern "C" __global__ void recurrence(const double* __restrict__ in, double* __restrict__ out,
                                      int rows, int columns, int sweeps) {
  occupancy::sweep_row(in, out, rows, columns, sweeps, blockIdx.x * blockDim.x + threadIdx.x);
}

extern "C" __global__ void traversal(const float* __restrict__ tree, const int* __restrict__ leaves,
                                     int* __restrict__ counts, int points, float radius) {
  occupancy::count_later_neighbours(tree, leaves, counts, points, radius,
                                    blockIdx.x * blockDim.x + threadIdx.x);
}
