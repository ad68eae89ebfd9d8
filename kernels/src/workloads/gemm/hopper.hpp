// The instructions of sm_90a that the tensor-core GEMM needs, as inline PTX.
#pragma once

#include "portable.hpp"

namespace hopper {

constexpr int warpgroup_threads = 128;

// A byte address in shared memory.
using Shared = unsigned;

BENCH_DEVICE Shared shared_address(const void* pointer) {
  return static_cast<Shared>(__cvta_generic_to_shared(pointer));
}

// A phase of it ends when all its arrivals, and all the bytes that they announced, are in.
class Barrier {
  unsigned long long state;

 public:
  BENCH_DEVICE void initialise(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(&state)),
                 "r"(arrivals));
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  BENCH_DEVICE void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(&state))
                 : "memory");
  }

  // Arrives, and starts a copy that the phase also waits for.
  BENCH_DEVICE void arrive_with_copy(Shared to, const void* from, int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(to), "l"(__cvta_generic_to_global(from)), "r"(bytes), "r"(shared_address(&state))
        : "memory");
  }

  BENCH_DEVICE void wait(int phase) {
    asm volatile(
        "{ .reg .pred ended;"
        "again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;"
        "@!ended bra again; }"
        :
        : "r"(shared_address(&state)), "r"(phase & 1)
        : "memory");
  }
};

template <int Count>
BENCH_DEVICE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
BENCH_DEVICE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// An operand lies in lines of 128 bytes along k. Within each group of eight lines, which starts on
// a multiple of its size, a 16-byte chunk's place is its index xor its line's.
constexpr int line_bytes = 128, chunk_bytes = 16, group_lines = 8;
constexpr int group_bytes = group_lines * line_bytes;

using Descriptor = unsigned long long;

// Adding to a descriptor moves its start by that many chunks.
BENCH_DEVICE Descriptor describe(Shared start) {
  constexpr Descriptor swizzle_128_bytes = Descriptor{1} << 62;
  constexpr Descriptor group_stride = Descriptor{group_bytes / chunk_bytes} << 32;
  return swizzle_128_bytes | group_stride | (start & 0x3ffff) / chunk_bytes;
}

#define EIGHT_SUMS(i)                                                                        \
  "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]), \
      "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])

// A warpgroup multiplies 64 lines of A by 64 or 128 lines of B, 16 deep. The product is added to
// `sums`, or replaces them.
template <bool Add>
BENCH_DEVICE void multiply_async(float (&sums)[32], Descriptor a, Descriptor b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
      " %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31},"
      "%32, %33, %34, 1, 1, 0, 0;"
      : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24)
      : "l"(a), "l"(b), "n"(int{Add}));
}

template <bool Add>
BENCH_DEVICE void multiply_async(float (&sums)[64], Descriptor a, Descriptor b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
      " %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
      " %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
      " %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63},"
      "%64, %65, %66, 1, 1, 0, 0;"
      : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24), EIGHT_SUMS(32),
        EIGHT_SUMS(40), EIGHT_SUMS(48), EIGHT_SUMS(56)
      : "l"(a), "l"(b), "n"(int{Add}));
}

#undef EIGHT_SUMS

BENCH_DEVICE void begin_products() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

template <int Count>
BENCH_DEVICE void await_products(float (&sums)[Count]) {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  // Keeps the compiler from reading a sum before the wait.
#pragma unroll
  for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

}  // namespace hopper
