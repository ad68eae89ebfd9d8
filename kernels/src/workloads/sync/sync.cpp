#include "harness.hpp"

using sync_tests::report_of;
using sync_tests::Scope;
using sync_tests::Word;

template <class T>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                sycl::access::address_space::global_space>;

// Some AdaptiveCpp versions lack `atomic_fence`, and their older fence does nothing on a CPU.
template <class Scope, class = void>
constexpr bool has_atomic_fence = false;
template <class Scope>
constexpr bool has_atomic_fence<Scope, decltype(atomic_fence(sycl::memory_order{}, Scope{}))> =
    true;

struct Model {
  using Element = ELEMENT;
  static constexpr bool common_cell = COMMON_CELL;
  static constexpr bool dependent = DEPENDENT;
  static constexpr bool counts_cycles = COUNTS_CYCLES;
  static constexpr bool has_fences = has_atomic_fence<sycl::memory_scope>;
  static constexpr int chains = CHAINS;
  static constexpr int unroll = UNROLL;

  sycl::nd_item<1> item;

  sycl::sub_group warp() const { return item.get_sub_group(); }
  int thread() const { return item.get_global_id(0); }
  int threads() const { return item.get_global_range(0); }
  int blocks() const { return item.get_group_range(0); }
  bool is_leader() const { return item.get_local_id(0) == 0; }
  int lane() const { return warp().get_local_linear_id(); }
  // Some implementations count the lanes that a narrow group lacks.
  int lanes() const {
    return std::min<int>(warp().get_local_linear_range(), item.get_local_range(0));
  }

  // SYCL has no cycle counter. The driver route has PTX's; the runtime route times whole kernels.
  Word cycles() const {
    Word now = 0;
#if COUNTS_CYCLES && defined(__SYCL_DEVICE_ONLY__)
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(now)::"memory");
#endif
    return now;
  }

  void block_barrier() const { sycl::group_barrier(item.get_group()); }
  void warp_barrier() const { sycl::group_barrier(warp()); }

  // CUDA's fences are sequentially consistent.
  template <Scope Within, class SyclScope = sycl::memory_scope>
  void fence() const {
    constexpr SyclScope scope = Within == Scope::block    ? sycl::memory_scope::work_group
                                : Within == Scope::device ? sycl::memory_scope::device
                                                          : sycl::memory_scope::system;
    if constexpr (has_atomic_fence<SyclScope>) atomic_fence(sycl::memory_order::seq_cst, scope);
  }

  template <class T>
  T atomic_add(T* cell, T value) const {
    return Atomic<T>(*cell).fetch_add(value);
  }
  template <class T>
  T atomic_exchange(T* cell, T value) const {
    return Atomic<T>(*cell).exchange(value);
  }
  template <class T>
  T atomic_compare_and_swap(T* cell, T expected, T desired) const {
    Atomic<T>(*cell).compare_exchange_strong(expected, desired);
    return expected;
  }
  void atomic_max(Word* cell, Word value) const { Atomic<Word>(*cell).fetch_max(value); }
  Word atomic_load(Word* cell) const { return Atomic<Word>(*cell).load(); }

  Element shuffle(Element value, int from) const {
    return sycl::select_from_group(warp(), value, from);
  }
  // SYCL leaves the lane at the end unspecified, where CUDA has it keep its value.
  Element shuffle_up(Element value) const {
    const Element shifted = sycl::shift_group_right(warp(), value);
    return lane() == 0 ? value : shifted;
  }
  Element shuffle_down(Element value) const {
    const Element shifted = sycl::shift_group_left(warp(), value);
    return lane() == lanes() - 1 ? value : shifted;
  }
  Element shuffle_xor(Element value, int mask) const {
    return sycl::permute_group_by_xor(warp(), value, mask);
  }

  bool all(bool vote) const { return sycl::all_of_group(warp(), vote); }
  bool any(bool vote) const { return sycl::any_of_group(warp(), vote); }
  // Of the first 32 lanes. Standard SYCL has no ballot, but can reduce to one.
  unsigned ballot(bool vote) const {
#ifdef SYCL_EXT_ONEAPI_SUB_GROUP_MASK
    unsigned bits;
    sycl::ext::oneapi::group_ballot(warp(), vote).extract_bits(bits);
    return bits;
#else
    const unsigned bit = vote && lane() < 32 ? 1u << lane() : 0;
    return sycl::reduce_over_group(warp(), bit, sycl::plus<unsigned>());
#endif
  }
};

using Primitive = sync_tests::Primitives<Model>::PRIMITIVE;

void sync_reset(sycl::nd_item<1> item, Word* cells, int stride, bench::Offset second) {
  sync_tests::reset(Model{item}, cells, {stride, second});
}

void sync_baseline(sycl::nd_item<1> item, Word* cells, int stride, bench::Offset second,
                   unsigned* results, Word* reports, int launch, int warm_up, int repeats,
                   unsigned zero) {
  sync_tests::measure<Primitive, false>(Model{item}, cells, {stride, second}, results,
                                        report_of(reports, launch), warm_up, repeats, zero);
}

void sync_test(sycl::nd_item<1> item, Word* cells, int stride, bench::Offset second,
               unsigned* results, Word* reports, int launch, int warm_up, int repeats,
               unsigned zero) {
  sync_tests::measure<Primitive, true>(Model{item}, cells, {stride, second}, results,
                                       report_of(reports, launch), warm_up, repeats, zero);
}

void sync_audit(sycl::nd_item<1> item, Word* cells, int stride, bench::Offset second,
                unsigned* results, Word* reports, int launch, int threads) {
  sync_tests::audit(Model{item}, cells, {stride, second}, results, report_of(reports, launch),
                    threads);
}
