// The primitives of the GPU tests, over a `Model` that spells them in CUDA or in SYCL.
//
// Each has `call`, which is what is timed, and `result`, which the host checks afterwards.
#pragma once

#include "cells.hpp"
#include "portable.hpp"

namespace sync_tests {

enum class Scope { block, device, system };

// What one thread works on.
template <class Model>
struct Thread {
  using T = typename Model::Element;
  // Whether the baseline has two plain adds in place of a call.
  static constexpr bool is_fence = false;

  Model model;
  T* first;
  T* second;
  T operand;
  // Zero, which the compiler cannot know.
  unsigned zero;

  // `value`, once `earlier` has arrived. It costs one logic instruction.
  template <class Value, class Earlier>
  BENCH_DEVICE Value after(Earlier earlier, Value value) const {
    unsigned earlier_bits, bits;
    memcpy(&earlier_bits, &earlier, sizeof bits);
    memcpy(&bits, &value, sizeof bits);
    bits |= earlier_bits & zero;
    memcpy(&value, &bits, sizeof bits);
    return value;
  }
};

template <class Model, bool WholeBlock>
struct Barrier : Thread<Model> {
  unsigned calls = 0;
  BENCH_DEVICE void call() {
    WholeBlock ? this->model.block_barrier() : this->model.warp_barrier();
    ++calls;
  }
  BENCH_DEVICE unsigned result() { return calls; }
};

// With `Model::dependent` the operand of each call waits for the result of the one before.
// Otherwise results go unused, and calls follow each other as fast as they can be issued.
template <class Model, class Operation>
struct Atomic : Thread<Model> {
  // Not a constant, or `result` and the first call of a body could be merged into one.
  typename Model::Element old = this->zero;
  BENCH_DEVICE void call() {
    const auto operand = Operation::operand(*this);
    if constexpr (Model::dependent) {
      old = Operation::apply(*this, this->after(old, operand));
    } else {
      Operation::apply(*this, operand);
    }
  }
  // One more call, which returns only once the earlier ones have taken effect. A fence would do
  // that too, but ahead of one the compiler gives up the instructions that return nothing.
  BENCH_DEVICE unsigned result() {
    return Operation::apply(*this, this->after(old, Operation::operand(*this)));
  }
};

struct Add {
  template <class Thread>
  static BENCH_DEVICE auto operand(const Thread& thread) {
    return thread.operand;
  }
  template <class Thread, class T>
  static BENCH_DEVICE T apply(const Thread& thread, T operand) {
    return thread.model.atomic_add(thread.first, operand);
  }
};

struct Swap : Add {
  template <class Thread, class T>
  static BENCH_DEVICE T apply(const Thread& thread, T operand) {
    return thread.model.atomic_exchange(thread.first, operand);
  }
};

template <int Expected, int Desired, bool InVariables>
struct CompareAndSwap {
  template <class Thread>
  static BENCH_DEVICE typename Thread::T operand(const Thread& thread) {
    return Desired + (InVariables ? thread.zero : 0);
  }
  template <class Thread, class T>
  static BENCH_DEVICE T apply(const Thread& thread, T desired) {
    const T expected = Expected + (InVariables ? thread.zero : 0);
    return thread.model.atomic_compare_and_swap(thread.first, expected, desired);
  }
};

// The two cells might be one for all that a compiler knows, so it must keep every load and store
// of the baseline too.
template <class Model, Scope Within>
struct Fence : Thread<Model> {
  static constexpr bool is_fence = true;
  BENCH_DEVICE void call() { this->model.template fence<Within>(); }
  BENCH_DEVICE unsigned result() { return 0; }
};

// A call advances `Model::chains` independent chains by one step each. One chain shows the latency
// of a step. Several keep the unit busy, and still leave the compiler nothing to merge or hoist.
template <class Model, class Step>
struct Chained : Thread<Model> {
  typename Step::template Value<typename Model::Element> values[Model::chains];

  BENCH_DEVICE Chained(const Thread<Model>& thread) : Thread<Model>(thread) {
#pragma unroll
    for (int chain = 0; chain < Model::chains; ++chain) values[chain] = Step::start(thread, chain);
  }

  BENCH_DEVICE void call() {
#pragma unroll
    for (int chain = 0; chain < Model::chains; ++chain)
      values[chain] = Step::next(*this, values[chain]);
  }

  // It depends on every bit, or half of a 64-bit shuffle would be dropped.
  BENCH_DEVICE unsigned result() {
    unsigned long long sum = 0;
#pragma unroll
    for (int chain = 0; chain < Model::chains; ++chain)
      sum += static_cast<unsigned long long>(values[chain]);
    return sum + (sum >> 32 & this->zero);
  }
};

enum class Source { next, up, down, mirror };

// Only lanes that exist are read: a block may be narrower than a warp.
template <Source From>
struct Shuffling {
  template <class T>
  using Value = T;
  template <class Thread>
  static BENCH_DEVICE typename Thread::T start(const Thread& thread, int chain) {
    return thread.model.lane() + chain;
  }
  template <class Thread, class T>
  static BENCH_DEVICE T next(const Thread& thread, T value) {
    const auto& model = thread.model;
    const int last = model.lanes() - 1;
    if constexpr (From == Source::next) return model.shuffle(value, (model.lane() + 1) & last);
    if constexpr (From == Source::up) return model.shuffle_up(value);
    if constexpr (From == Source::down) return model.shuffle_down(value);
    if constexpr (From == Source::mirror) return model.shuffle_xor(value, last);
  }
};

// Each vote is on the outcome of the one before.
template <bool NeedsAll>
struct Voting {
  template <class>
  using Value = bool;
  template <class Thread>
  static BENCH_DEVICE bool start(const Thread& thread, int chain) {
    return thread.model.lane() != chain + thread.zero;
  }
  template <class Thread>
  static BENCH_DEVICE bool next(const Thread& thread, bool vote) {
    return NeedsAll ? thread.model.all(vote) : thread.model.any(vote);
  }
};

struct Balloting {
  template <class>
  using Value = unsigned;
  template <class Thread>
  static BENCH_DEVICE unsigned start(const Thread& thread, int chain) {
    return thread.model.lane() ^ (chain + thread.zero);
  }
  template <class Thread>
  static BENCH_DEVICE unsigned next(const Thread& thread, unsigned voters) {
    return thread.model.ballot(voters != 0);
  }
};

// A result feeds the next value, never the next mask, which must always name the caller.
template <bool NeedsAll>
struct Matching : Balloting {
  template <class Thread>
  static BENCH_DEVICE unsigned next(const Thread& thread, unsigned peers) {
    const auto value =
        thread.after(peers, static_cast<typename Thread::T>(thread.model.lane() % 16));
    return NeedsAll ? thread.model.match_all(value) : thread.model.match_any(value);
  }
};

// By the names of `Primitive` in `catalogue.rs`.
template <class Model>
struct Primitives {
  using Barrier = sync_tests::Barrier<Model, true>;
  using WarpBarrier = sync_tests::Barrier<Model, false>;
  using AtomicAdd = Atomic<Model, Add>;
  using Exchange = Atomic<Model, Swap>;
  using CasPass = Atomic<Model, CompareAndSwap<SYNC_INITIAL, SYNC_INITIAL, false>>;
  using CasPassInVariables = Atomic<Model, CompareAndSwap<SYNC_INITIAL, SYNC_INITIAL, true>>;
  using CasFail = Atomic<Model, CompareAndSwap<1, 0, false>>;
  using BlockFence = Fence<Model, Scope::block>;
  using DeviceFence = Fence<Model, Scope::device>;
  using SystemFence = Fence<Model, Scope::system>;
  using Shuffle = Chained<Model, Shuffling<Source::next>>;
  using ShuffleUp = Chained<Model, Shuffling<Source::up>>;
  using ShuffleDown = Chained<Model, Shuffling<Source::down>>;
  using ShuffleXor = Chained<Model, Shuffling<Source::mirror>>;
  using VoteAll = Chained<Model, Voting<true>>;
  using VoteAny = Chained<Model, Voting<false>>;
  using Ballot = Chained<Model, Balloting>;
  using MatchAny = Chained<Model, Matching<false>>;
  using MatchAll = Chained<Model, Matching<true>>;
};

}  // namespace sync_tests
