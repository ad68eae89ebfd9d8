// The paper's sweep. A block stages a Rows x Columns tile of the interior, and the ring around it,
// in shared memory. A thread owns ThreadRows x ThreadColumns adjacent points.
#pragma once

#include "relax.hpp"

namespace jacobi {

template <int Rows, int Columns, int Padding>
struct Tile {
  float at[Rows + 2][Columns + 2 + Padding];
};

template <int ThreadRows, int ThreadColumns, int Rows, int Columns, int Padding, class Barrier>
BENCH_DEVICE void sweep(bench::Position at, Tile<Rows, Columns, Padding>& tile, Barrier barrier,
                        const float* from, float* to, int rows, int columns) {
  constexpr int threads_x = Columns / ThreadColumns;
  constexpr int threads = threads_x * (Rows / ThreadRows);
  constexpr int staged = (Rows + 2) * (Columns + 2);
  const int top = at.block_y * Rows, left = at.block_x * Columns;
  const bench::Offset corner = bench::Offset{top} * columns + left;

#pragma unroll
  for (unsigned first = 0; first < staged; first += threads) {
    const unsigned index = first + at.thread_y * threads_x + at.thread_x;
    if (first + threads > staged && index >= staged) break;
    const int row = index / (Columns + 2), column = index % (Columns + 2);
    const bool inside = top + row < rows && left + column < columns;
    tile.at[row][column] = inside ? from[corner + bench::Offset{row} * columns + column] : 0.0f;
  }
  barrier();

#pragma unroll
  for (int down = 0; down < ThreadRows; ++down) {
#pragma unroll
    for (int right = 0; right < ThreadColumns; ++right) {
      const int row = 1 + at.thread_y * ThreadRows + down;
      const int column = 1 + at.thread_x * ThreadColumns + right;
      if (top + row >= rows - 1 || left + column >= columns - 1) continue;
      to[corner + bench::Offset{row} * columns + column] =
          relax(tile.at[row][column], tile.at[row - 1][column], tile.at[row + 1][column],
                tile.at[row][column - 1], tile.at[row][column + 1]);
    }
  }
}

}  // namespace jacobi
