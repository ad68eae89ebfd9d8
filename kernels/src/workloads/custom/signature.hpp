// Compares a kernel's parameters and macros with those that a suite declares. The CUDA driver
// copies bytes without asking, and a kernel and its reference would agree on the same garbage.
#pragma once

// What a macro expands to. These are used while the suite's macros, of any name, are defined.
#define BENCH_TEXT(...) BENCH_TEXT_AS_IT_IS(__VA_ARGS__)
#define BENCH_TEXT_AS_IT_IS(...) #__VA_ARGS__

constexpr bool bench_same_text(const char* one, const char* other) {
  while (*one && *one == *other) ++one, ++other;
  return *one == *other;
}

namespace bench::signature {

// Signedness is left out: it changes no value that both types hold.
template <class T>
constexpr int kind = 0;
template <class T>
constexpr int kind<const T> = kind<T>;
template <class T>
constexpr int kind<volatile T> = kind<T>;
template <class T>
constexpr int kind<const volatile T> = kind<T>;

#define BENCH_NUMBER(T) \
  template <>           \
  inline constexpr int kind<T> = (static_cast<T>(0.5) == 0 ? 1 : -1) * int{sizeof(T)};
BENCH_NUMBER(float)
BENCH_NUMBER(double)
BENCH_NUMBER(char)
BENCH_NUMBER(signed char)
BENCH_NUMBER(unsigned char)
BENCH_NUMBER(short)
BENCH_NUMBER(unsigned short)
BENCH_NUMBER(int)
BENCH_NUMBER(unsigned)
BENCH_NUMBER(long)
BENCH_NUMBER(unsigned long)
BENCH_NUMBER(long long)
BENCH_NUMBER(unsigned long long)
#undef BENCH_NUMBER
template <>
inline constexpr int kind<bool> = 1;

template <class Declared, class Actual>
constexpr bool fits = kind<Declared> == kind<Actual>;
template <class Declared, class Actual>
constexpr bool fits<Declared*, Actual> = false;

#if defined(SYCL_LANGUAGE_VERSION)
// The wrapper passes it as C++ does.
template <class Declared, class Actual>
constexpr bool fits<Declared*, Actual*> = std::is_convertible_v<Declared*, Actual*>;
#else
// A kernel may view a buffer as vectors or structures.
template <class Declared, class Actual>
constexpr bool fits<Declared*, Actual*> = kind<Actual> == 0 || kind<Declared> == kind<Actual>;
#endif

template <class... Parameters>
struct List {
  static constexpr int count = 0;
  // A wrong count has a message of its own.
  template <int Index, class Declared>
  static constexpr bool takes = true;
};

template <class First, class... Rest>
struct List<First, Rest...> {
  static constexpr int count = 1 + sizeof...(Rest);
  template <int Index, class Declared>
  static constexpr bool takes =
      Index == 0 ? fits<Declared, First> : List<Rest...>::template takes<Index - 1, Declared>;
};

template <class Function>
struct Of;

template <class... Parameters>
struct Of<void(Parameters...)> : List<Parameters...> {};

#if defined(SYCL_LANGUAGE_VERSION)
template <int Dimensions, class... Parameters>
struct Of<void(sycl::nd_item<Dimensions>, Parameters...)> : List<Parameters...> {};

template <int Dimensions, class T, class... Parameters>
struct Of<void(sycl::nd_item<Dimensions>, Local<T>, Parameters...)> : List<Parameters...> {};
#endif

}  // namespace bench::signature
