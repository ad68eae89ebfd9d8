// Submits a SYCL kernel to the worker's queue.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "session.hpp"
#include "sycl_kernel.hpp"

namespace bench {

// Rust passes each argument in the first bytes of a word.
template <class T>
T argument(const std::uint64_t& word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

// `grid` and `block` are in CUDA's order, which is the reverse of SYCL's.
template <int Dimensions>
sycl::nd_range<Dimensions> nd_range(const std::uint32_t* grid, const std::uint32_t* block) {
  sycl::range<Dimensions> global, local;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < Dimensions) {
      local[Dimensions - 1 - axis] = block[axis];
      global[Dimensions - 1 - axis] = std::size_t{grid[axis]} * block[axis];
    } else if (grid[axis] != 1 || block[axis] != 1) {
      throw std::runtime_error("the launch has more dimensions than the kernel's nd_item");
    }
  }
  return {global, local};
}

template <class T>
struct Unaliased {
  using Type = T;
};

template <class T>
struct Unaliased<T*> {
  using Type = T* __restrict__;
};

// Gives a kernel what a CUDA entry has: buffers that do not overlap, and no call. Behind a call,
// which AdaptiveCpp leaves in place for a large kernel, pointers lose their address spaces, and
// local memory is read through generic loads.
template <auto Kernel, class... Arguments>
struct Inlined {
  template <class... Leading>
  static __attribute__((always_inline)) void call(typename Unaliased<Arguments>::Type... arguments,
                                                  Leading... leading) {
    [[clang::always_inline]] Kernel(leading..., arguments...);
  }
};

// Built for CUDA, AdaptiveCpp puts a local accessor at an address that its compiler takes to be
// aligned to 4 bytes, and so reads it 4 bytes at a time. A static variable keeps its alignment.
#if defined(__ACPP_ENABLE_CUDA_TARGET__)
constexpr std::size_t kMostStaticLocalBytes = 48 * 1024;

template <class T>
__host__ __device__ Local<T> static_local() {
#if defined(__CUDA_ARCH__)
  alignas(T) __shared__ char bytes[sizeof(T)];
  return {reinterpret_cast<T*>(bytes)};
#else
  return {};  // Such a build never runs on the host.
#endif
}
#endif

// A runtime finds kernels by name, and `Identity` tells two builds of one source apart.
// `static` makes the runtime's own layers around the lambda internal, and so inlined.
template <auto Kernel, std::uint64_t Identity, class... Arguments>
static sycl::event submit(sycl::queue& queue, const std::uint32_t* grid, const std::uint32_t* block,
                          Arguments... arguments) {
  constexpr int dimensions = Shape<decltype(Kernel)>::dimensions;
  using Shared = typename Shape<decltype(Kernel)>::Shared;
  const auto range = nd_range<dimensions>(grid, block);
  return queue.submit([&](sycl::handler& handler) {
    if constexpr (std::is_void_v<Shared>) {
      handler.parallel_for(range, [=](sycl::nd_item<dimensions> item) {
        Inlined<Kernel, Arguments...>::call(arguments..., item);
      });
#if defined(__ACPP_ENABLE_CUDA_TARGET__)
    } else if constexpr (sizeof(Shared) <= kMostStaticLocalBytes) {
      handler.parallel_for(range, [=](sycl::nd_item<dimensions> item) {
        Inlined<Kernel, Arguments...>::call(arguments..., item, static_local<Shared>());
      });
#endif
    } else {
      sycl::local_accessor<Shared> shared(1, handler);
      handler.parallel_for(range, [=](sycl::nd_item<dimensions> item) {
        Inlined<Kernel, Arguments...>::call(arguments..., item, Local<Shared>{&shared[0]});
      });
    }
  });
}

}  // namespace bench
