// The little that an algorithm's body needs in order to compile as CUDA and as SYCL.
#pragma once

#if defined(SYCL_LANGUAGE_VERSION)
#define BENCH_DEVICE inline __attribute__((always_inline))
#else
#define BENCH_DEVICE __device__ __forceinline__
#endif

namespace bench {

// Wide enough for arrays past 2^31 elements.
using Offset = long long;

// Where a thread is. In both models x is the index that varies fastest.
struct Position {
  int thread_x;
  int thread_y;
  int block_x;
  int block_y;

  // The same place in a launch that starts `blocks` further down.
  BENCH_DEVICE Position below(int blocks) const {
    return {thread_x, thread_y, block_x, block_y + blocks};
  }
};

// Elements that move in one load or store.
template <class T, int Count>
struct alignas(sizeof(T) * Count) Pack {
  T at[Count];
};

// What a pack is in memory. AdaptiveCpp would move a structure one element at a time.
#if defined(__ACPP__) && defined(__clang__)
template <class T, int Count>
using Access = T __attribute__((ext_vector_type(Count)));
#else
template <class T, int Count>
using Access = Pack<T, Count>;
#endif

template <int Count, class T>
BENCH_DEVICE Pack<T, Count> load(const T* address) {
  const auto access = *reinterpret_cast<const Access<T, Count>*>(address);
  return reinterpret_cast<const Pack<T, Count>&>(access);
}

template <int Count, class T>
BENCH_DEVICE void store(T* address, Pack<T, Count> pack) {
  *reinterpret_cast<Access<T, Count>*>(address) = reinterpret_cast<const Access<T, Count>&>(pack);
}

template <class T>
BENCH_DEVICE constexpr T clamp(T value, T low, T high) {
  return value < low ? low : value > high ? high : value;
}

#if defined(SYCL_LANGUAGE_VERSION)
// SYCL's last dimension is the fastest.
BENCH_DEVICE Position position(const sycl::nd_item<2>& item) {
  return {static_cast<int>(item.get_local_id(1)), static_cast<int>(item.get_local_id(0)),
          static_cast<int>(item.get_group(1)), static_cast<int>(item.get_group(0))};
}
#else
BENCH_DEVICE Position position() {
  return {static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y),
          static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y)};
}
#endif

}  // namespace bench
