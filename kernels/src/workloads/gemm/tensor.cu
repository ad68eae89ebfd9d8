// FP32 GEMM from three FP16 products, high·high + high·remainder + remainder·high, after Ootomo
// and Yokota (2022). The first three kernels scale and split the operands; see split.hpp.
//
// `line_exponents` holds those of A's rows and then of B's columns, each padded to whole tiles.

#include "hopper.hpp"
#include "split.hpp"

using bench::Offset;
using split::Chunk;
using split::count_of;

// A block for each row of B, and for each row of the padding that follows.
extern "C" __global__ void __launch_bounds__(split::threads)
    scale_depth(const float* __restrict__ b, int* __restrict__ depth_exponents,
                int* __restrict__ line_exponents, int m, int n, int k) {
  const int lines = count_of(m, BM) * BM + count_of(n, BN) * BN;
  for (int line = blockIdx.x * split::threads + threadIdx.x; line < lines;
       line += gridDim.x * split::threads)
    line_exponents[line] = split::no_exponent;
  const int row = blockIdx.x;
  const int exponent = split::largest_exponent(b + Offset{row} * n, row < k ? n : 0);
  if (threadIdx.x == 0) depth_exponents[row] = exponent;
}

// A block for each patch of A, and then of B. The order is the reverse of the kernel's before, so
// that it begins with what is still in the L2 cache.
extern "C" __global__ void __launch_bounds__(split::threads)
    scale_lines(const float* __restrict__ a, const float* __restrict__ b,
                const int* __restrict__ depth_exponents, int* __restrict__ line_exponents,
                unsigned a_patches, int m, int n, int k) {
  const int rows = count_of(m, BM) * BM, columns = count_of(n, BN) * BN;
  const unsigned patch = gridDim.x - 1 - blockIdx.x;
  if (patch < a_patches) {
    split::Patch<true>(patch, a, m, rows, k, depth_exponents).raise(line_exponents);
  } else {
    split::Patch<false>(patch - a_patches, b, n, columns, k, depth_exponents)
        .raise(line_exponents + rows);
  }
}

extern "C" __global__ void __launch_bounds__(split::threads)
    split_operands(const float* __restrict__ a, const float* __restrict__ b,
                   const int* __restrict__ depth_exponents, const int* __restrict__ line_exponents,
                   Chunk* __restrict__ a_halves, Chunk* __restrict__ b_halves, unsigned a_patches,
                   int m, int n, int k) {
  const int rows = count_of(m, BM) * BM, columns = count_of(n, BN) * BN;
  const unsigned patch = blockIdx.x;
  if (patch < a_patches) {
    split::Patch<true>(patch, a, m, rows, k, depth_exponents).write<BM>(a_halves, line_exponents);
  } else {
    split::Patch<false>(patch - a_patches, b, n, columns, k, depth_exponents)
        .write<BN>(b_halves, line_exponents + rows);
  }
}

// One warpgroup fetches slabs into a ring of stages. The other two multiply, each its own strips
// of the tile, so that one keeps the tensor cores busy while the other adds up.
constexpr int multipliers = 2;
constexpr int strip_rows = 64, strips = BM / (multipliers * strip_rows);
constexpr int strip_sums = strip_rows * BN / hopper::warpgroup_threads;
constexpr int a_bytes = BM * hopper::line_bytes, b_bytes = BN * hopper::line_bytes;

struct Ring {
  hopper::Barrier* filled;
  hopper::Barrier* emptied;
  hopper::Shared start;

  BENCH_DEVICE hopper::Shared a(int stage) const { return start + stage * (a_bytes + b_bytes); }
  BENCH_DEVICE hopper::Shared b(int stage) const { return a(stage) + a_bytes; }
};

struct Tile {
  int down, across;
};

// Blocks go down bands of BAND tiles, so that those that run together share operands in L2.
BENCH_DEVICE Tile tile_of_block(int tiles_down, int tiles_across) {
  const int band_top = blockIdx.x / (BAND * tiles_across) * BAND;
  const int index = blockIdx.x % (BAND * tiles_across), height = min(BAND, tiles_down - band_top);
  return {band_top + index % height, index / height};
}

BENCH_DEVICE void fetch_slabs(Ring ring, const char* a, const char* b, unsigned slab_count) {
  for (unsigned slab = 0; slab < slab_count; ++slab, a += a_bytes, b += b_bytes) {
    const int stage = slab % STAGES, lap = slab / STAGES;
    if (lap > 0) ring.emptied[stage].wait(lap - 1);
    ring.filled[stage].arrive_with_copy(ring.a(stage), a, a_bytes);
    ring.filled[stage].arrive_with_copy(ring.b(stage), b, b_bytes);
  }
}

// Tensor cores truncate as they add, and over all of k that error would dwarf FP32's. So they sum
// only one slab, small terms first, and the FP32 units add the slabs.
BENCH_DEVICE void multiply_slab(float (&product)[strip_sums], hopper::Descriptor a,
                                hopper::Descriptor b) {
  constexpr int remainder = split::part_chunks, second_half = split::part_chunks / 2;
  hopper::begin_products();
  hopper::multiply_async<false>(product, a + remainder, b);
  hopper::multiply_async<true>(product, a + remainder + second_half, b + second_half);
  hopper::multiply_async<true>(product, a, b + remainder);
  hopper::multiply_async<true>(product, a + second_half, b + remainder + second_half);
  hopper::multiply_async<true>(product, a, b);
  hopper::multiply_async<true>(product, a + second_half, b + second_half);
  hopper::await_products(product);
}

BENCH_DEVICE void multiply_slabs(float (&sums)[strips][strip_sums], Ring ring, int first_row,
                                 unsigned slab_count) {
  float product[strip_sums] = {};
#pragma unroll 1
  for (unsigned slab = 0; slab < slab_count; ++slab) {
    const int stage = slab % STAGES;
    ring.filled[stage].wait(slab / STAGES);
#pragma unroll
    for (int strip = 0; strip < strips; ++strip) {
      const hopper::Shared a =
          ring.a(stage) + (first_row + strip * strip_rows) * hopper::line_bytes;
      multiply_slab(product, hopper::describe(a), hopper::describe(ring.b(stage)));
      if (strip == strips - 1 && threadIdx.x % 32 == 0) ring.emptied[stage].arrive();
#pragma unroll
      for (int i = 0; i < strip_sums; ++i) sums[strip][i] += product[i];
    }
  }
}

// Undoes the scaling of the lines. In each 16 rows × 8 columns of a strip, a thread holds two
// adjacent columns of two rows that are 8 apart.
BENCH_DEVICE void store_sums(const float (&sums)[strips][strip_sums], float* c, int top, int left,
                             const int* row_exponents, const int* column_exponents, int m, int n) {
  const int warp = threadIdx.x % hopper::warpgroup_threads / 32, lane = threadIdx.x % 32;
#pragma unroll
  for (int own_row = 0; own_row < 2 * strips; ++own_row) {
    const int strip = own_row / 2, lower = own_row % 2;
    const int row = top + strip * strip_rows + warp * 16 + lower * 8 + lane / 4;
    const int row_shift = row_exponents[row] - 2 * split::top_exponent;
#pragma unroll
    for (int group = 0; group < BN / 8; ++group) {
      const int column = left + group * 8 + lane % 4 * 2;
      const auto shifts = bench::load<2>(column_exponents + column);
      bench::Pack<float, 2> pair;
#pragma unroll
      for (int i = 0; i < 2; ++i)
        pair.at[i] = split::times_power_of_two(sums[strip][group * 4 + lower * 2 + i],
                                               row_shift + shifts.at[i]);
      float* to = c + Offset{row} * n + column;
      if constexpr (EVEN_ROWS) {
        if (row < m && column < n) bench::store(to, pair);
      } else {
        if (row < m && column < n) to[0] = pair.at[0];
        if (row < m && column + 1 < n) to[1] = pair.at[1];
      }
    }
  }
}

extern "C" __global__ void __launch_bounds__((1 + multipliers) * hopper::warpgroup_threads, 1)
    gemm(const char* __restrict__ a_halves, const char* __restrict__ b_halves,
         const int* __restrict__ line_exponents, float* __restrict__ c, int m, int n, int k) {
  extern __shared__ char stages[];
  __shared__ hopper::Barrier filled[STAGES], emptied[STAGES];
  const int groups_before = count_of(hopper::shared_address(stages), hopper::group_bytes);
  const Ring ring{filled, emptied, hopper::Shared(groups_before * hopper::group_bytes)};
  if (threadIdx.x < STAGES) {
    filled[threadIdx.x].initialise(2);
    emptied[threadIdx.x].initialise(multipliers * hopper::warpgroup_threads / 32);
  }
  __syncthreads();

  const int tiles_down = count_of(m, BM), slab_count = count_of(k, split::slab_depth);
  const Tile tile = tile_of_block(tiles_down, count_of(n, BN));
  // The shuffle tells the compiler that a warp agrees on it.
  const int warpgroup = __shfl_sync(~0u, threadIdx.x / hopper::warpgroup_threads, 0);
  if (warpgroup == 0) {
    hopper::shrink_registers<40>();
    if (threadIdx.x == 0)
      fetch_slabs(ring, a_halves + Offset{tile.down} * slab_count * a_bytes,
                  b_halves + Offset{tile.across} * slab_count * b_bytes, slab_count);
  } else {
    hopper::grow_registers<232>();
    const int first_row = (warpgroup - 1) * strips * strip_rows;
    float sums[strips][strip_sums] = {};
    multiply_slabs(sums, ring, first_row, slab_count);
    store_sums(sums, c, tile.down * BM + first_row, tile.across * BN, line_exponents,
               line_exponents + tiles_down * BM, m, n);
  }
}
