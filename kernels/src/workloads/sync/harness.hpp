// The kernels around a primitive: reset the cells, time a body, and sum up what it left.
#pragma once

#include "primitives.hpp"

namespace sync_tests {

using Word = unsigned long long;

// The words that one launch writes, in the order of `Report` in `gpu.rs`. They start as zero.
struct Report {
  Word cycles;
  Word arrivals;
  Word late_blocks;
  Word lanes;
  Word lacks_primitive;
  Word checksums[3];
};

// Where the threads' cells are, in elements.
struct Layout {
  int stride;
  bench::Offset second;
};

// Seconds, at any clock rate. Blocks that are resident together arrive far sooner.
constexpr Word patience_cycles = 1ULL << 33;

BENCH_DEVICE Report& report_of(Word* reports, int launch) {
  return reinterpret_cast<Report*>(reports)[launch];
}

// A common cell has an address that the compiler sees to be common, as it would in an application.
template <class Model>
BENCH_DEVICE typename Model::Element* first_cell(Word* cells, Layout layout, int thread) {
  const bench::Offset offset = Model::common_cell ? 0 : bench::Offset{thread} * layout.stride;
  return reinterpret_cast<typename Model::Element*>(cells) + offset;
}

template <class Model>
BENCH_DEVICE void reset(const Model& model, Word* cells, Layout layout) {
  if (Model::common_cell && model.thread() != 0) return;
  const auto first = first_cell<Model>(cells, layout, model.thread());
  first[0] = first[layout.second] = SYNC_INITIAL;
}

template <bool ExtraCall, class Primitive>
BENCH_DEVICE void body(Primitive& primitive) {
  if constexpr (Primitive::is_fence) {
    *primitive.first += primitive.operand;
    if constexpr (ExtraCall) primitive.call();
    *primitive.second += primitive.operand;
  } else {
    primitive.call();
    if constexpr (ExtraCall) primitive.call();
  }
}

template <bool ExtraCall, int Unroll, class Primitive>
BENCH_DEVICE void repeat(Primitive& primitive, int count) {
#pragma unroll 1
  for (; count >= Unroll; count -= Unroll) {
#pragma unroll
    for (int copy = 0; copy < Unroll; ++copy) body<ExtraCall>(primitive);
  }
#pragma unroll 1
  for (; count > 0; --count) body<ExtraCall>(primitive);
}

// Holds a block's leader until every block has come this far for the given time.
template <class Model>
BENCH_DEVICE void meet_grid(const Model& model, Report& report, int meeting) {
  if (model.blocks() == 1) return;
  model.atomic_add(&report.arrivals, Word{1});
  const Word start = model.cycles();
  while (model.atomic_load(&report.arrivals) < Word(meeting) * model.blocks()) {
    if (model.cycles() - start > patience_cycles) {
      model.atomic_add(&report.late_blocks, Word{1});
      return;
    }
  }
}

// A block's time runs from a start common to the grid until its slowest thread is done.
template <class Primitive, bool ExtraCall, class Model>
BENCH_DEVICE void measure(const Model& model, Word* cells, Layout layout, unsigned* results,
                          Report& report, int warm_up, int repeats, unsigned zero) {
  using T = typename Model::Element;
  T* first = first_cell<Model>(cells, layout, model.thread());
  const T operand = SYNC_OPERAND(model.thread());
  Primitive primitive{Thread<Model>{model, first, first + layout.second, operand, zero}};

  Word cycles = 0;
  // The warm-up runs the very instructions that are then timed.
#pragma unroll 1
  for (int phase = 1; phase <= 2; ++phase) {
    model.block_barrier();
    if constexpr (Model::counts_cycles) {
      if (model.is_leader()) meet_grid(model, report, phase);
    }
    const Word start = model.cycles();
    model.block_barrier();
    repeat<ExtraCall, Model::unroll>(primitive, phase == 1 ? warm_up : repeats);
    // Waiting for it keeps a short run from ending with its calls still in a queue.
    results[model.thread()] = primitive.result();
    model.block_barrier();
    cycles = model.cycles() - start;
  }

  if (model.is_leader()) model.atomic_max(&report.cycles, cycles);
  if (model.thread() != 0) return;
  report.lanes = model.lanes();
  report.lacks_primitive = Primitive::is_fence && !Model::has_fences;
}

// Sums what a launch of `threads` threads left. Its own launch may have any size.
template <class Model>
BENCH_DEVICE void audit(const Model& model, Word* cells, Layout layout, const unsigned* results,
                        Report& report, int threads) {
  Word sums[3] = {};
  for (int thread = model.thread(); thread < threads; thread += model.threads()) {
    const auto first = first_cell<Model>(cells, layout, thread);
    sums[0] += SYNC_WEIGHT(thread) * results[thread];
    sums[1] += SYNC_WEIGHT(thread) * static_cast<Word>(first[0]);
    sums[2] += SYNC_WEIGHT(thread) * static_cast<Word>(first[layout.second]);
  }
  if (model.thread() >= threads) return;
  for (int index = 0; index < 3; ++index) model.atomic_add(&report.checksums[index], sums[index]);
}

}  // namespace sync_tests
