#include "harness.hpp"

using sync_tests::report_of;
using sync_tests::Scope;
using sync_tests::Word;

// Lanes that a narrow block lacks count as having exited, which a full mask allows.
constexpr unsigned all_lanes = ~0u;

struct Model {
  using Element = ELEMENT;
  static constexpr bool common_cell = COMMON_CELL;
  static constexpr bool dependent = DEPENDENT;
  static constexpr bool counts_cycles = COUNTS_CYCLES;
  static constexpr bool has_fences = true;
  static constexpr int chains = CHAINS;
  static constexpr int unroll = UNROLL;

  static BENCH_DEVICE int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
  static BENCH_DEVICE int threads() { return gridDim.x * blockDim.x; }
  static BENCH_DEVICE int blocks() { return gridDim.x; }
  static BENCH_DEVICE bool is_leader() { return threadIdx.x == 0; }
  static BENCH_DEVICE int lane() { return threadIdx.x % 32; }
  // For a power of two of threads. With `min` the compiler would make two copies of the loop.
  static BENCH_DEVICE int lanes() { return (blockDim.x - 1) % 32 + 1; }
  static BENCH_DEVICE Word cycles() { return clock64(); }

  static BENCH_DEVICE void block_barrier() { __syncthreads(); }
  static BENCH_DEVICE void warp_barrier() { __syncwarp(); }

  template <Scope Within>
  static BENCH_DEVICE void fence() {
    if constexpr (Within == Scope::block) __threadfence_block();
    if constexpr (Within == Scope::device) __threadfence();
    if constexpr (Within == Scope::system) __threadfence_system();
  }

  template <class T>
  static BENCH_DEVICE T atomic_add(T* cell, T value) {
    return atomicAdd(cell, value);
  }
  template <class T>
  static BENCH_DEVICE T atomic_exchange(T* cell, T value) {
    return atomicExch(cell, value);
  }
  template <class T>
  static BENCH_DEVICE T atomic_compare_and_swap(T* cell, T expected, T desired) {
    return atomicCAS(cell, expected, desired);
  }
  static BENCH_DEVICE void atomic_max(Word* cell, Word value) { atomicMax(cell, value); }
  static BENCH_DEVICE Word atomic_load(const volatile Word* cell) { return *cell; }

  static BENCH_DEVICE Element shuffle(Element value, int from) {
    return __shfl_sync(all_lanes, value, from);
  }
  static BENCH_DEVICE Element shuffle_up(Element value) {
    return __shfl_up_sync(all_lanes, value, 1);
  }
  static BENCH_DEVICE Element shuffle_down(Element value) {
    return __shfl_down_sync(all_lanes, value, 1, lanes());
  }
  static BENCH_DEVICE Element shuffle_xor(Element value, int mask) {
    return __shfl_xor_sync(all_lanes, value, mask);
  }

  static BENCH_DEVICE bool all(bool vote) { return __all_sync(all_lanes, vote); }
  static BENCH_DEVICE bool any(bool vote) { return __any_sync(all_lanes, vote); }
  static BENCH_DEVICE unsigned ballot(bool vote) { return __ballot_sync(all_lanes, vote); }
  static BENCH_DEVICE unsigned match_any(Element value) {
    return __match_any_sync(all_lanes, value);
  }
  static BENCH_DEVICE unsigned match_all(Element value) {
    int are_equal;
    return __match_all_sync(all_lanes, value, &are_equal);
  }
};

using Primitive = sync_tests::Primitives<Model>::PRIMITIVE;

// Few enough registers for two of the largest blocks to share a multiprocessor.
#define TIMED_KERNEL extern "C" __global__ __launch_bounds__(1024, 2) void

extern "C" __global__ void sync_reset(Word* cells, int stride, bench::Offset second) {
  sync_tests::reset(Model{}, cells, {stride, second});
}

TIMED_KERNEL sync_baseline(Word* cells, int stride, bench::Offset second, unsigned* results,
                           Word* reports, int launch, int warm_up, int repeats, unsigned zero) {
  sync_tests::measure<Primitive, false>(Model{}, cells, {stride, second}, results,
                                        report_of(reports, launch), warm_up, repeats, zero);
}

TIMED_KERNEL sync_test(Word* cells, int stride, bench::Offset second, unsigned* results,
                       Word* reports, int launch, int warm_up, int repeats, unsigned zero) {
  sync_tests::measure<Primitive, true>(Model{}, cells, {stride, second}, results,
                                       report_of(reports, launch), warm_up, repeats, zero);
}

extern "C" __global__ void sync_audit(Word* cells, int stride, bench::Offset second,
                                      unsigned* results, Word* reports, int launch, int threads) {
  sync_tests::audit(Model{}, cells, {stride, second}, results, report_of(reports, launch), threads);
}
