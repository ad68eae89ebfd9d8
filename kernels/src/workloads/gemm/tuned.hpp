// GEMM on the FP32 units. A block owns a tile of C and walks along k in slabs. Two pipelines hide
// latency: the next slab travels through registers into a second shared buffer while this one is
// multiplied, and each step's operands are read from shared memory one step ahead.
#pragma once

#include "portable.hpp"

namespace tuned_gemm {

constexpr int warp_threads = 32;
// Floats in the widest load.
constexpr int quad = 4;
using Quad = bench::Pack<float, quad>;

// One side of the tile. A thread's outputs lie in short runs, and the runs of a warp's lanes are
// adjacent, so that a warp reads shared memory without bank conflicts.
template <int Tile, int PerThread, int Lanes>
struct Side {
  static constexpr int tile = Tile, per_thread = PerThread, lanes = Lanes;
  static constexpr int run = PerThread < quad ? PerThread : quad;
  static constexpr int warps = Tile / (PerThread * Lanes);

  static BENCH_DEVICE int first(int warp, int lane) {
    return warp * PerThread * Lanes + lane * run;
  }
  // How far a thread's output of this index is from its first.
  static BENCH_DEVICE constexpr int offset(int index) {
    return index / run * run * Lanes + index % run;
  }
  static BENCH_DEVICE void read(float (&values)[PerThread], const float* first) {
#pragma unroll
    for (int index = 0; index < PerThread; index += run) {
      const auto pack = bench::load<run>(first + offset(index));
#pragma unroll
      for (int i = 0; i < run; ++i) values[index + i] = pack.at[i];
    }
  }
};

// Aligned means that every row of A, B and C starts on a multiple of 16 bytes.
template <int Rows, int Columns, int Depth, int ThreadRows, int ThreadColumns, int LanesAcross,
          bool Aligned>
struct Tiling {
  using Down = Side<Rows, ThreadRows, warp_threads / LanesAcross>;
  using Across = Side<Columns, ThreadColumns, LanesAcross>;
  static constexpr int depth = Depth;
  static constexpr int threads = Down::warps * Across::warps * warp_threads;
  static constexpr bool aligned = Aligned;

  // A is stored transposed, and padded to spread those stores over the banks.
  struct alignas(16) Slab {
    float a[Depth][Rows + quad];
    float b[Depth][Columns];
  };
  struct Slabs {
    Slab at[2];
  };
};

// Four adjacent floats. Those past index `last` repeat it.
template <bool Aligned>
BENCH_DEVICE Quad load_quad(const float* address, int last = quad - 1) {
  const auto at = [&](int i) { return address[i < last ? i : last]; };
  return Aligned ? bench::load<quad>(address) : Quad{{address[0], at(1), at(2), at(3)}};
}

// A thread's share of a slab, on its way from global to shared memory.
//
// No load in the main loop is guarded. Rows and columns past the edge repeat the last one, and
// feed only outputs that are never stored. The slab that k cuts short comes first.
template <class T>
class Courier {
  static constexpr int a_quads = T::depth / quad, b_quads = T::Across::tile / quad;
  static constexpr int a_stride = T::threads / a_quads, b_stride = T::threads / b_quads;
  static constexpr int a_loads = T::Down::tile / a_stride, b_loads = T::depth / b_stride;

  int a_row, a_step, b_step, b_column, b_last;
  const float* a_from[a_loads];
  const float* b_from[b_loads];
  Quad a_held[a_loads], b_held[b_loads];

 public:
  // Fetches the first slab, which begins at `start` <= 0 along k. `a` and `b` are the tile's
  // corners, and `rows` and `columns` what is left of the matrix from there.
  BENCH_DEVICE Courier(unsigned thread, const float* a, const float* b, int rows, int columns,
                       int n, int k, int start)
      : a_row(thread / a_quads),
        a_step(thread % a_quads * quad),
        b_step(thread / b_quads),
        b_column(thread % b_quads * quad) {
#pragma unroll
    for (int load = 0; load < a_loads; ++load) {
      const int row = bench::clamp(a_row + load * a_stride, 0, rows - 1), step = start + a_step;
      a_from[load] = a + bench::Offset{row} * k + step;
      a_held[load] = step >= 0 ? load_quad<T::aligned>(a_from[load]) : Quad{};
      if constexpr (!T::aligned) {
#pragma unroll
        for (int i = 1; i < quad; ++i)
          if (step < 0 && step + i >= 0) a_held[load].at[i] = a_from[load][i];
      }
    }
    const int column = b_column < columns ? b_column : 0;
    b_last = columns - 1 - column;
#pragma unroll
    for (int load = 0; load < b_loads; ++load) {
      const int step = start + b_step + load * b_stride;
      b_from[load] = b + bench::Offset{step} * n + column;
      b_held[load] = step >= 0 ? load_quad<T::aligned>(b_from[load], b_last) : Quad{};
    }
  }

  // Moves on to the next slab, and fetches it if it exists.
  BENCH_DEVICE void fetch_next(bool exists, int n) {
#pragma unroll
    for (int load = 0; load < a_loads; ++load) {
      a_from[load] += T::depth;
      if (exists) a_held[load] = load_quad<T::aligned>(a_from[load]);
    }
#pragma unroll
    for (int load = 0; load < b_loads; ++load) {
      b_from[load] += T::depth * n;
      if (exists) b_held[load] = load_quad<T::aligned>(b_from[load], b_last);
    }
  }

  BENCH_DEVICE void deliver(typename T::Slab& slab) const {
#pragma unroll
    for (int load = 0; load < a_loads; ++load) {
#pragma unroll
      for (int i = 0; i < quad; ++i)
        slab.a[a_step + i][a_row + load * a_stride] = a_held[load].at[i];
    }
#pragma unroll
    for (int load = 0; load < b_loads; ++load)
      bench::store(&slab.b[b_step + load * b_stride][b_column], b_held[load]);
  }
};

// Rows are walked back and forth, so that each product shares an operand with the one before.
template <int Rows, int Columns>
BENCH_DEVICE void add_outer_product(float (&sums)[Rows][Columns], const float (&left)[Rows],
                                    const float (&right)[Columns]) {
#pragma unroll
  for (int row = 0; row < Rows; ++row) {
#pragma unroll
    for (int index = 0; index < Columns; ++index) {
      const int column = row % 2 ? Columns - 1 - index : index;
      sums[row][column] += left[row] * right[column];
    }
  }
}

// `c` is the thread's first output, and `rows` and `columns` what is left of the matrix from there.
template <class T, int Rows, int Columns>
BENCH_DEVICE void store_sums(const float (&sums)[Rows][Columns], float* c, int rows, int columns,
                             int n) {
  constexpr int width = T::aligned ? T::Across::run : 1;
#pragma unroll
  for (int row = 0; row < Rows; ++row) {
#pragma unroll
    for (int column = 0; column < Columns; column += width) {
      const int down = T::Down::offset(row), across = T::Across::offset(column);
      // A wide store needs adjacent registers. Adding zero copies the sums there, and leaves the
      // assembler free to keep them in other register banks than their factors.
      bench::Pack<float, width> pack;
#pragma unroll
      for (int i = 0; i < width; ++i) pack.at[i] = sums[row][column + i] + 0.0f;
      if (down < rows && across < columns) bench::store(c + bench::Offset{down} * n + across, pack);
    }
  }
}

template <class T, class Barrier>
BENCH_DEVICE void multiply(bench::Position at, typename T::Slabs& slabs, Barrier barrier,
                           const float* a, const float* b, float* c, int m, int n, int k) {
  using Down = typename T::Down;
  using Across = typename T::Across;
  const unsigned thread = at.thread_x, warp = thread / warp_threads, lane = thread % warp_threads;
  const unsigned tiles_across = (n + Across::tile - 1) / Across::tile;
  const int top = at.block_x / tiles_across * Down::tile;
  const int left = at.block_x % tiles_across * Across::tile;
  const int row = Down::first(warp / Across::warps, lane / Across::lanes);
  const int column = Across::first(warp % Across::warps, lane % Across::lanes);
  const int slab_count = (k + T::depth - 1) / T::depth;

  Courier<T> courier(thread, a + bench::Offset{top} * k, b + left, m - top, n - left, n, k,
                     k - slab_count * T::depth);
  float sums[Down::per_thread][Across::per_thread] = {};
  float from_a[2][Down::per_thread], from_b[2][Across::per_thread];
  int current = 0;
  const auto read_step = [&](int step) {
    Down::read(from_a[step % 2], &slabs.at[current].a[step][row]);
    Across::read(from_b[step % 2], &slabs.at[current].b[step][column]);
  };
  // A fetch stands a whole turn of the loop before its delivery. Within one turn, the assembler
  // would move it down to save registers.
  const auto hand_over = [&](bool more) {
    courier.deliver(slabs.at[current]);
    courier.fetch_next(more, n);
    barrier();
  };

  hand_over(slab_count > 1);
  read_step(0);
#pragma unroll 1
  for (int remaining = slab_count; remaining > 0; --remaining) {
#pragma unroll
    for (int step = 0; step < T::depth; ++step) {
      if (step == T::depth - 1) {
        current ^= 1;
        hand_over(remaining > 2);
      }
      read_step((step + 1) % T::depth);
      add_outer_product(sums, from_a[step % 2], from_b[step % 2]);
    }
  }
  store_sums<T>(sums, c + bench::Offset{top + row} * n + left + column, m - top - row,
                n - left - column, n);
}

}  // namespace tuned_gemm
