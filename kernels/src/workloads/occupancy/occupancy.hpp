// Two kernels whose threads keep returning to the same memory, so that fewer resident threads
// can mean more cache hits.
#pragma once

#include "portable.hpp"

namespace occupancy {

// Rows are adjacent in memory, as under Kokkos's default layout on a GPU. The counts are not
// constants, so the row stays in memory and does not move into registers.
BENCH_DEVICE void sweep_row(const double* in, double* out, int rows, int columns, int sweeps,
                            int row) {
  if (row >= rows) return;
  const double* source = in;
  for (int sweep = 0; sweep < sweeps; ++sweep, source = out) {
    double sum = 0;
    for (int column = 0; column < columns; ++column) {
      const bench::Offset index = bench::Offset{column} * rows + row;
      const double value = source[index];
      sum += value;
      out[index] = value + sum;
    }
  }
}

// In pre-order: an inner node's left child is the next node.
struct alignas(16) Node {
  float low[3];
  int skip;  // the node after this one's subtree
  float high[3];
  int is_leaf;
};

BENCH_DEVICE float squared_distance(const float (&point)[3], const Node& box) {
  float sum = 0;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const float gap = point[axis] - bench::clamp(point[axis], box.low[axis], box.high[axis]);
    sum += gap * gap;
  }
  return sum;
}

// Needs no stack: a hit on an inner node descends left, and anything else follows the skip link.
// Starting at its own leaf's link, a point meets only later points.
BENCH_DEVICE void count_later_neighbours(const float* tree, const int* leaves, int* counts,
                                         int points, float radius, int point) {
  if (point >= points) return;
  const Node* nodes = reinterpret_cast<const Node*>(tree);
  const Node own = nodes[leaves[point]];
  int count = 0;
  for (int next = own.skip; next < 2 * points - 1;) {
    const Node node = nodes[next];
    const bool hit = squared_distance(own.low, node) <= radius * radius;
    count += hit && node.is_leaf;
    next = hit && !node.is_leaf ? next + 1 : node.skip;
  }
  counts[point] = count;
}

}  // namespace occupancy
