// Submits a kernel with its bench::Specialized<T> as a specialization constant. `parts` initialise
// the T, and `Name` is a type of the kernel's own.
#pragma once

#include <tuple>

#include "sycl_runtime_route.hpp"

#if defined(__ACPP__)

// AdaptiveCpp has no kernel_handler. Its generic JIT folds in a sycl::specialized, and its other
// compilers pass one as an argument.
#define BENCH_CONSTANT(NAME, KERNEL) \
  constexpr bench::ConstantOf<&KERNEL> NAME {}

namespace bench {

template <auto Kernel, auto& Constant, class Name, class... Parts, class... Arguments>
static sycl::event submit_specialized(sycl::queue& queue, const std::uint32_t* grid,
                                      const std::uint32_t* block, std::tuple<Parts...> parts,
                                      Arguments... arguments) {
  constexpr int dimensions = Shape<decltype(Kernel)>::dimensions;
  const auto launch = [&](sycl::specialized<Parts>... known) {
    return queue.parallel_for(nd_range<dimensions>(grid, block),
                              [=](sycl::nd_item<dimensions> item) {
                                const Specialized<ConstantOf<Kernel>> constant{
                                    ConstantOf<Kernel>{static_cast<Parts>(known)...}};
                                Inlined<Kernel, Arguments...>::call(arguments..., item, constant);
                              });
  };
  return std::apply(launch, parts);
}

template <class Name>
bool is_natively_specialized(sycl::queue&) {
#if defined(__ACPP_ENABLE_LLVM_SSCP_TARGET__)
  return true;
#else
  return false;
#endif
}

}  // namespace bench

#else

#define BENCH_CONSTANT(NAME, KERNEL) \
  constexpr sycl::specialization_id<bench::ConstantOf<&KERNEL>> NAME

namespace bench {

template <auto Kernel, auto& Constant, class Name, class... Parts, class... Arguments>
sycl::event submit_specialized(sycl::queue& queue, const std::uint32_t* grid,
                               const std::uint32_t* block, std::tuple<Parts...> parts,
                               Arguments... arguments) {
  constexpr int dimensions = Shape<decltype(Kernel)>::dimensions;
  const auto value = std::apply([](Parts... each) { return ConstantOf<Kernel>{each...}; }, parts);
  return queue.submit([&](sycl::handler& handler) {
    handler.set_specialization_constant<Constant>(value);
    handler.parallel_for<Name>(nd_range<dimensions>(grid, block),
                               [=](sycl::nd_item<dimensions> item, sycl::kernel_handler constants) {
                                 const Specialized<ConstantOf<Kernel>> constant{
                                     constants.get_specialization_constant<Constant>()};
                                 Inlined<Kernel, Arguments...>::call(arguments..., item, constant);
                               });
  });
}

// Only a kernel that the runtime has yet to compile can have its constants folded in.
template <class Name>
bool is_natively_specialized(sycl::queue& queue) {
  constexpr auto input = sycl::bundle_state::input;
  const auto context = queue.get_context();
  const std::vector kernels{sycl::get_kernel_id<Name>()};
  return sycl::has_kernel_bundle<input>(context, kernels) &&
         sycl::get_kernel_bundle<input>(context, kernels).native_specialization_constant();
}

}  // namespace bench

#endif
