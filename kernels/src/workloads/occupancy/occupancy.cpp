#include "occupancy.hpp"

void recurrence(sycl::nd_item<1> item, const double* in, double* out, int rows, int columns,
                int sweeps) {
  occupancy::sweep_row(in, out, rows, columns, sweeps, item.get_global_id(0));
}

void traversal(sycl::nd_item<1> item, const float* tree, const int* leaves, int* counts, int points,
               float radius) {
  occupancy::count_later_neighbours(tree, leaves, counts, points, radius, item.get_global_id(0));
}
