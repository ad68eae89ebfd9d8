// Turns FP32 operands into pairs of FP16 numbers, laid out as the tensor cores read them.
//
// FP16 has few exponents, so both operands are first scaled by powers of two, which is exact:
//  1. Each row of B is divided by its largest element, and A's column of that index multiplied
//     by it. The product stays the same, and any scaling along k is now in A alone.
//  2. Each row of A and each column of B, a "line", is scaled to the top of FP16's range.
// A scaled value is then its nearest FP16 number, the high part, plus an FP16 remainder.
#pragma once

#include "hopper.hpp"

namespace split {

// A slab of a line holds the high parts of this many values, and then their remainders.
constexpr int slab_depth = 32;
constexpr int chunk_values = 8, part_chunks = slab_depth / chunk_values;

// A block works on a patch of this many lines and slabs, with a thread for each chunk of a slab.
constexpr int patch_lines = 64, patch_slabs = 4;
constexpr int threads = patch_lines * part_chunks;

// A line's largest element is scaled to below 2^(top_exponent + 1).
constexpr int top_exponent = 14;
// The exponent of a line of zeros. Sums of real exponents stay well above it.
constexpr int no_exponent = -1000;

using Chunk = bench::Pack<unsigned, chunk_values / 2>;

BENCH_DEVICE int exponent_of(float value) {
  return value == 0 ? 2 * no_exponent : (__float_as_int(value) >> 23 & 0xff) - 127;
}

// In two steps, because the power itself may be beyond FP32.
BENCH_DEVICE float times_power_of_two(float value, int exponent) {
  const auto power = [](int exponent) { return __int_as_float((exponent + 127) << 23); };
  exponent = bench::clamp(exponent, -252, 252);
  return value * power(exponent >> 1) * power(exponent - (exponent >> 1));
}

// Rounds two values to a pair of FP16 numbers, and leaves what remains of them.
BENCH_DEVICE unsigned take_halves(float& first, float& second) {
  unsigned pair;
  float first_taken, second_taken;
  asm("{ .reg .f16 low, high;"
      "cvt.rn.f16x2.f32 %0, %4, %3; mov.b32 {low, high}, %0;"
      "cvt.f32.f16 %1, low; cvt.f32.f16 %2, high; }"
      : "=&r"(pair), "=f"(first_taken), "=f"(second_taken)
      : "f"(first), "f"(second));
  first -= first_taken;
  second -= second_taken;
  return pair;
}

BENCH_DEVICE Chunk take_halves(float (&values)[chunk_values]) {
  Chunk chunk;
#pragma unroll
  for (int i = 0; i < chunk_values; i += 2) chunk.at[i / 2] = take_halves(values[i], values[i + 1]);
  return chunk;
}

BENCH_DEVICE int count_of(int extent, int piece) {
  return (extent + piece - 1) / piece;
}

// What one thread holds of a patch. Values outside the matrix are zero.
template <bool IsA>
class Patch {
  int line, first_slab, chunk, slab_count;
  float values[patch_slabs][chunk_values];
  // The exponents of scaling 1.
  int shifts[patch_slabs][chunk_values];

  template <class T>
  static BENCH_DEVICE void load_chunk(T (&to)[chunk_values], const T* from) {
#pragma unroll
    for (int first = 0; first < chunk_values; first += 4) {
      const auto pack = bench::load<4>(from + first);
#pragma unroll
      for (int i = 0; i < 4; ++i) to[first + i] = pack.at[i];
    }
  }

  BENCH_DEVICE int shift(int slab, int i) const { return IsA ? shifts[slab][i] : -shifts[slab][i]; }

 public:
  // Consecutive patches are adjacent in memory. `depth_exponents` is padded to whole patches.
  BENCH_DEVICE Patch(unsigned patch, const float* matrix, int lines, int padded_lines, int k,
                     const int* depth_exponents)
      : chunk(threadIdx.x % part_chunks), slab_count(count_of(k, slab_depth)) {
    const unsigned across = IsA ? count_of(slab_count, patch_slabs) : padded_lines / patch_lines;
    line = (IsA ? patch / across : patch % across) * patch_lines + threadIdx.x / part_chunks;
    first_slab = (IsA ? patch % across : patch / across) * patch_slabs;
#pragma unroll
    for (int slab = 0; slab < patch_slabs; ++slab) {
      const int step = (first_slab + slab) * slab_depth + chunk * chunk_values;
      const float* from =
          matrix + (IsA ? bench::Offset{line} * k + step : bench::Offset{step} * lines + line);
      load_chunk(shifts[slab], depth_exponents + step);
      if (IsA && k % 4 == 0 && line < lines && step + chunk_values <= k) {
        load_chunk(values[slab], from);
      } else {
#pragma unroll
        for (int i = 0; i < chunk_values; ++i)
          values[slab][i] = line < lines && step + i < k ? from[IsA ? i : i * lines] : 0;
      }
    }
  }

  BENCH_DEVICE void raise(int* line_exponents) const {
    int largest = no_exponent;
#pragma unroll
    for (int slab = 0; slab < patch_slabs; ++slab) {
#pragma unroll
      for (int i = 0; i < chunk_values; ++i)
        largest = max(largest, exponent_of(values[slab][i]) + shift(slab, i));
    }
#pragma unroll
    for (int lanes = 1; lanes < part_chunks; lanes *= 2)
      largest = max(largest, __shfl_xor_sync(~0u, largest, lanes));
    if (chunk == 0) atomicMax(line_exponents + line, largest);
  }

  // The order is tile, slab, line, so that one copy fetches a tile's slab.
  template <int TileLines>
  BENCH_DEVICE void write(Chunk* halves, const int* line_exponents) {
    const int line_shift = top_exponent - line_exponents[line];
    const int swizzle = line % hopper::group_lines;
#pragma unroll
    for (int slab = 0; slab < patch_slabs; ++slab) {
      if (first_slab + slab >= slab_count) break;
#pragma unroll
      for (int i = 0; i < chunk_values; ++i)
        values[slab][i] = times_power_of_two(values[slab][i], shift(slab, i) + line_shift);
      const auto tile_slab = bench::Offset{line / TileLines} * slab_count + first_slab + slab;
      Chunk* chunks = halves + (tile_slab * TileLines + line % TileLines) * 2 * part_chunks;
      chunks[chunk ^ swizzle] = take_halves(values[slab]);
      chunks[(part_chunks + chunk) ^ swizzle] = take_halves(values[slab]);
    }
  }
};

// The largest exponent in `count` values, for the block's first thread.
BENCH_DEVICE int largest_exponent(const float* values, int count) {
  __shared__ int of_warps[threads / 32];
  float largest = 0;
#pragma unroll 16
  for (int index = threadIdx.x; index < count; index += threads)
    largest = fmaxf(largest, fabsf(values[index]));
  of_warps[threadIdx.x / 32] = __reduce_max_sync(~0u, exponent_of(largest));
  __syncthreads();
  int exponent = no_exponent;
  for (const int of_warp : of_warps) exponent = max(exponent, of_warp);
  return exponent;
}

}  // namespace split
