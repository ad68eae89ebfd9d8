// Calls a SYCL kernel from a free-function kernel, whose PTX the CUDA driver can launch.
#pragma once

#include "sycl_kernel.hpp"

// The two attributes do what __launch_bounds__ and __restrict__ do in a CUDA entry.
#define BENCH_ENTRY(X, Y, Z)                                 \
  extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(              \
      (sycl::ext::oneapi::experimental::nd_range_kernel<3>)) \
      [[intel::max_work_group_size(Z, Y, X), intel::kernel_args_restrict]] void

namespace bench {

template <auto Kernel, class... Arguments>
inline __attribute__((always_inline)) void enter(Arguments... arguments) {
  using KernelShape = Shape<decltype(Kernel)>;
  using Shared = typename KernelShape::Shared;
  const auto item = sycl::ext::oneapi::this_work_item::get_nd_item<KernelShape::dimensions>();
  if constexpr (std::is_void_v<Shared>) {
    [[clang::always_inline]] Kernel(item, arguments...);
  } else {
    auto shared = sycl::ext::oneapi::group_local_memory_for_overwrite<Shared>(item.get_group());
    [[clang::always_inline]] Kernel(item, Local<Shared>{shared.get()}, arguments...);
  }
}

}  // namespace bench
