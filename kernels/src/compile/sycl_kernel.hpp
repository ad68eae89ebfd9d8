// A SYCL kernel is a plain function:
//
//   void name(sycl::nd_item<D> item, [bench::Local<T> local,] arguments...);
//
// The wrappers of both routes read its shape from its type.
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
