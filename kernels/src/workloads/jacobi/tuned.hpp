// Several sweeps in one pass over memory.
//
// A block keeps a tile in registers, a patch of Rows x Columns for each thread. Before each sweep
// the threads swap the edges of their patches through shared memory. The tile's own edge has no
// neighbours, so each sweep spoils one more ring of it; tiles overlap by that halo and drop it.
#pragma once

#include "relax.hpp"
#include "window.hpp"

namespace jacobi {

constexpr int kPack = 4;
using Pack = bench::Pack<float, kPack>;

// One side of every patch. Adjacent threads have adjacent packs, so no two share a bank.
template <int Length, int Threads>
struct Side {
  Pack packs[Length / kPack][Threads];

  template <class ValueAt>
  BENCH_DEVICE void put(int thread, ValueAt value_at) {
#pragma unroll
    for (int first = 0; first < Length; first += kPack)
      packs[first / kPack][thread] = {
          {value_at(first), value_at(first + 1), value_at(first + 2), value_at(first + 3)}};
  }

  // Past the tile's edge any thread's values will do: they reach only the halo.
  BENCH_DEVICE void get(int thread, float (&values)[Length]) const {
#pragma unroll
    for (int first = 0; first < Length; first += kPack) {
      const Pack pack = packs[first / kPack][bench::clamp(thread, 0, Threads - 1)];
#pragma unroll
      for (int lane = 0; lane < kPack; ++lane) values[first + lane] = pack.at[lane];
    }
  }
};

template <int ThreadsX, int ThreadsY, int Rows, int Columns>
struct Edges {
  Side<Columns, ThreadsX * ThreadsY> top, bottom;
  Side<Rows, ThreadsX * ThreadsY> left, right;
};

// A tile along one axis. The last one is moved back to end with the grid, so that the fixed ring
// lies on the edges of tiles, where it stands in for a halo.
struct Span {
  int start;
  int keep_from;
  int keep_to;

  BENCH_DEVICE Span(int block, int length, int halo, int extent) {
    const int step = block * (length - 2 * halo);
    const bool is_last = step + length >= extent;
    start = block > 0 && is_last ? extent - length : step;
    keep_from = block > 0 ? step + halo : 0;
    keep_to = is_last ? extent : step + length - halo;
  }

  BENCH_DEVICE bool keeps(int index) const { return index >= keep_from && index < keep_to; }
};

// With Overhang the tile is larger than the grid, whose ring may then cross any patch.
template <int Rows, int Columns, bool Overhang>
struct Patch {
  int top, left;
  int grid_rows, grid_columns;
  float at[Rows][Columns];

  // The fixed ring keeps places off the grid from reaching any point on it.
  template <int Width>
  BENCH_DEVICE void load(const float* grid) {
    const float* line = grid + bench::Offset{top} * grid_columns + left;
#pragma unroll
    for (int row = 0; row < Rows; ++row, line += grid_columns) {
#pragma unroll
      for (int first = 0; first < Columns; first += Width) {
        bench::Pack<float, Width> pack = {};
        if (!Overhang || (top + row < grid_rows && left + first < grid_columns))
          pack = bench::load<Width>(line + first);
#pragma unroll
        for (int lane = 0; lane < Width; ++lane) at[row][first + lane] = pack.at[lane];
      }
    }
  }

  template <int Width>
  BENCH_DEVICE void store(float* grid, Span down, Span across) const {
    float* line = grid + bench::Offset{top} * grid_columns + left;
#pragma unroll
    for (int row = 0; row < Rows; ++row, line += grid_columns) {
#pragma unroll
      for (int first = 0; first < Columns; first += Width) {
        bench::Pack<float, Width> pack;
#pragma unroll
        for (int lane = 0; lane < Width; ++lane) pack.at[lane] = at[row][first + lane];
        if (down.keeps(top + row) && across.keeps(left + first)) bench::store(line + first, pack);
      }
    }
  }

  template <int ThreadsX, int ThreadsY>
  BENCH_DEVICE void publish(Edges<ThreadsX, ThreadsY, Rows, Columns>& edges, int thread) const {
    edges.top.put(thread, [&](int column) { return at[0][column]; });
    edges.bottom.put(thread, [&](int column) { return at[Rows - 1][column]; });
    edges.left.put(thread, [&](int row) { return at[row][0]; });
    edges.right.put(thread, [&](int row) { return at[row][Columns - 1]; });
  }

  BENCH_DEVICE static bool is_ring(int start, int index, int length, int extent) {
    return (index == 0 && start == 0) ||
           ((Overhang || index == length - 1) && start + index == extent - 1);
  }

  template <int ThreadsX, int ThreadsY>
  BENCH_DEVICE void sweep(const Edges<ThreadsX, ThreadsY, Rows, Columns>& edges, int thread) {
    float above[Columns], below[Columns], before[Rows], after[Rows];
    edges.bottom.get(thread - ThreadsX, above);
    edges.right.get(thread - 1, before);
    edges.left.get(thread + 1, after);
    edges.top.get(thread + ThreadsX, below);
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      float previous = before[row];
#pragma unroll
      for (int column = 0; column < Columns; ++column) {
        const bool fixed =
            is_ring(top, row, Rows, grid_rows) || is_ring(left, column, Columns, grid_columns);
        const float centre = at[row][column];
        const float relaxed =
            relax(centre, above[column], row + 1 < Rows ? at[row + 1][column] : below[column],
                  previous, column + 1 < Columns ? at[row][column + 1] : after[row]);
        at[row][column] = fixed ? centre : relaxed;
        above[column] = previous = centre;
      }
    }
  }
};

// Width, the elements in one access to the grid, divides its columns.
template <int Width, bool Overhang, int ThreadsX, int ThreadsY, int Rows, int Columns,
          class Barrier>
BENCH_DEVICE void sweeps(bench::Position at, Edges<ThreadsX, ThreadsY, Rows, Columns>& edges,
                         Barrier barrier, const float* from, float* to, int rows, int columns,
                         int count) {
  const Span down(at.block_y, ThreadsY * Rows, count, rows);
  const Span across(at.block_x, ThreadsX * Columns, (count + kPack - 1) / kPack * kPack, columns);
  const int thread = at.thread_y * ThreadsX + at.thread_x;

  Patch<Rows, Columns, Overhang> patch{down.start + at.thread_y * Rows,
                                       across.start + at.thread_x * Columns, rows, columns};
  patch.template load<Width>(from);

#pragma unroll 1
  for (int sweep = 0; sweep < count; ++sweep) {
    patch.publish(edges, thread);
    barrier();
    patch.sweep(edges, thread);
    barrier();
  }

  patch.template store<Width>(to, down, across);
}

// One sweep has nothing to fuse, and a halo would only cost it bandwidth.
template <int Rows, int Width>
BENCH_DEVICE void sweep_once(const float* from, float* to, int rows, int columns,
                             unsigned long long thread) {
  window::apply<Rows, Width>(from, to, rows, columns, thread, [=](auto at, int row, int column) {
    const bool fixed = row == 0 || row == rows - 1 || column == 0 || column == columns - 1;
    return fixed ? at(0, 0) : relax(at(0, 0), at(-1, 0), at(1, 0), at(0, -1), at(0, 1));
  });
}

}  // namespace jacobi
