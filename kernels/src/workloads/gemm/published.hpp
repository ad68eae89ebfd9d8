// The paper's GEMM. A block owns a Rows x Columns tile of C, and walks along k in slabs that it
// stages in shared memory. A thread owns ThreadRows x ThreadColumns adjacent outputs.
//
// Unrolling and alignment are spelled out: left to itself, NVRTC 13.0 does neither.
#pragma once

#include "portable.hpp"

namespace paper_gemm {

template <int Rows, int Columns, int Depth>
struct alignas(16) Slabs {
  float a[Rows * Depth];
  float b[Depth * Columns];
};

// Copies a Height x Width piece of a matrix, flat and strided by the thread count. What lies
// beyond `rows` and `columns` reads as zero.
template <int Height, int Width, int Threads, bool Guarded>
BENCH_DEVICE void stage(float* slab, const float* corner, int pitch, int rows, int columns,
                        unsigned thread) {
#pragma unroll
  for (unsigned first = 0; first < Height * Width; first += Threads) {
    const unsigned index = first + thread;
    if (first + Threads > Height * Width && index >= Height * Width) break;
    const int row = index / Width, column = index % Width;
    const bool inside = !Guarded || (row < rows && column < columns);
    slab[index] = inside ? corner[bench::Offset{row} * pitch + column] : 0.0f;
  }
}

// Without Guarded, the tile and the slab divide the matrices, as the paper's CUDA kernel assumes.
template <int ThreadRows, int ThreadColumns, bool Guarded, int Rows, int Columns, int Depth,
          class Barrier>
BENCH_DEVICE void multiply(bench::Position at, Slabs<Rows, Columns, Depth>& slabs, Barrier barrier,
                           const float* a, const float* b, float* c, int m, int n, int k,
                           float alpha, float beta) {
  constexpr int threads_x = Columns / ThreadColumns;
  constexpr int threads = threads_x * (Rows / ThreadRows);
  const unsigned thread = at.thread_y * threads_x + at.thread_x;
  const int top = at.block_y * Rows, left = at.block_x * Columns;
  const int own_row = at.thread_y * ThreadRows, own_column = at.thread_x * ThreadColumns;

  float sums[ThreadRows][ThreadColumns] = {};
  a += bench::Offset{top} * k;
  b += left;
#pragma unroll 1
  for (int depth = 0; depth < k; depth += Depth, a += Depth, b += bench::Offset{Depth} * n) {
    stage<Rows, Depth, threads, Guarded>(slabs.a, a, k, m - top, k - depth, thread);
    stage<Depth, Columns, threads, Guarded>(slabs.b, b, n, k - depth, n - left, thread);
    barrier();
#pragma unroll
    for (int step = 0; step < Depth; ++step) {
#pragma unroll
      for (int row = 0; row < ThreadRows; ++row) {
#pragma unroll
        for (int column = 0; column < ThreadColumns; ++column)
          sums[row][column] += slabs.a[(own_row + row) * Depth + step] *
                               slabs.b[step * Columns + own_column + column];
      }
    }
    barrier();
  }

#pragma unroll
  for (int row = 0; row < ThreadRows; ++row) {
#pragma unroll
    for (int column = 0; column < ThreadColumns; ++column) {
      const int i = top + own_row + row, j = left + own_column + column;
      if (Guarded && (i >= m || j >= n)) continue;
      float& element = c[bench::Offset{i} * n + j];
      element = alpha * sums[row][column] + beta * element;
    }
  }
}

}  // namespace paper_gemm
