// A SYCL kernel is a plain function:
//
//   void name(sycl::nd_item<D> item, [bench::Local<T> local,] arguments...);
//
// A bench::Specialized<T> may stand in the place of the local memory. The wrappers of both routes
// read its shape from its type.
#pragma once

#include <sycl/sycl.hpp>
#include <type_traits>

namespace bench {

// One T in the work-group's local memory, not initialised.
template <class T>
struct Local {
  T* data;
  T& operator*() const { return *data; }
  T* operator->() const { return data; }
};

// The value of a specialization constant.
template <class T>
struct Specialized {
  T value;
};

template <int Dimensions, class T, class... Parameters>
T constant_of(void (*)(sycl::nd_item<Dimensions>, Specialized<T>, Parameters...));

template <auto Kernel>
using ConstantOf = decltype(constant_of(Kernel));

template <class Function>
struct Shape;

template <int Dimensions, class... Parameters>
struct Shape<void (*)(sycl::nd_item<Dimensions>, Parameters...)> {
  static constexpr int dimensions = Dimensions;
  using Shared = void;
};

template <int Dimensions, class T, class... Parameters>
struct Shape<void (*)(sycl::nd_item<Dimensions>, Local<T>, Parameters...)> {
  static constexpr int dimensions = Dimensions;
  using Shared = T;
};

}  // namespace bench
