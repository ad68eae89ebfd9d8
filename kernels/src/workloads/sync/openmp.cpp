// Runs one OpenMP test for `team.rs`:
//
//   PROGRAM PRIMITIVE MODE TYPE BINDING THREADS STRIDE SECOND stack|heap
//
// It first prints the number of places, and for each thread its place, how many processors it may
// run on and the one that it is on. Then each line of input, `WARM_UP REPEATS ORDER`, runs a
// baseline (b) or a test (t) for each letter of ORDER, and prints one line with the nanoseconds
// and the three checksums of each.

#include <alloca.h>
#include <omp.h>
#include <sched.h>
#include <time.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "openmp_bodies.hpp"

using Word = unsigned long long;
using Text = std::string_view;

template <class T>
using Loop = void (*)(Thread<T>&, int);

// Cells start on a boundary of two cache lines, which some processors fetch together.
constexpr std::size_t alignment = 128;
constexpr int most_processors = 8192;

template <class Primitive, bool IsTest, class T>
[[gnu::noinline, gnu::flatten]] void repeat(Thread<T>& state, int count) {
  // A copy stays in registers.
  Thread<T> thread = state;
#pragma GCC unroll 1
  for (; count >= UNROLL; count -= UNROLL) {
    [&]<int... Copies>(std::integer_sequence<int, Copies...>) {
      ((void(Copies), Primitive::template body<IsTest>(thread)), ...);
    }(std::make_integer_sequence<int, UNROLL>{});
  }
#pragma GCC unroll 1
  for (; count > 0; --count) Primitive::template body<IsTest>(thread);
  state = thread;
}

template <bool IsTest, class T>
Loop<T> loop_of(Text primitive, bool dependent) {
  if (primitive == "Barrier") return repeat<Barrier, IsTest>;
  if (primitive == "AtomicUpdate") return repeat<AtomicUpdate, IsTest>;
  if (primitive == "AtomicWrite") return repeat<AtomicWrite, IsTest>;
  if (primitive == "CriticalAdd") return repeat<CriticalAdd, IsTest>;
  if (primitive == "Flush") return repeat<Flush, IsTest>;
  if (primitive == "AtomicCapture" && dependent) return repeat<AtomicCapture<true>, IsTest>;
  if (primitive == "AtomicCapture") return repeat<AtomicCapture<false>, IsTest>;
  if (primitive == "AtomicRead" && dependent) return repeat<AtomicRead<true>, IsTest>;
  if (primitive == "AtomicRead") return repeat<AtomicRead<false>, IsTest>;
  std::abort();
}

struct Team {
  Text binding;
  int threads;

  template <class Action>
  void run(Action action) const {
    if (binding == "close") {
#pragma omp parallel num_threads(threads) proc_bind(close)
      action(omp_get_thread_num());
    } else if (binding == "spread") {
#pragma omp parallel num_threads(threads) proc_bind(spread)
      action(omp_get_thread_num());
    } else {
#pragma omp parallel num_threads(threads)
      action(omp_get_thread_num());
    }
  }
};

// The processors are the operating system's word, not the OpenMP runtime's.
void print_seats(const Team& team) {
  struct Seat {
    int place = -1, allowed = 0, processor = -1;
  };
  std::vector<Seat> seats(team.threads);
  team.run([&](int thread) {
    cpu_set_t allowed[most_processors / CPU_SETSIZE] = {};
    sched_getaffinity(0, sizeof allowed, allowed);
    seats[thread] = {omp_get_place_num(), CPU_COUNT_S(sizeof allowed, allowed), sched_getcpu()};
  });
  std::printf("%d", omp_get_num_places());
  for (const Seat& seat : seats) std::printf(" %d %d %d", seat.place, seat.allowed, seat.processor);
  std::puts("");
}

Word nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

template <class T>
struct Cells {
  T* data;
  std::size_t stride;
  std::size_t second;
  T* of(int thread) const { return data + thread * stride; }
};

// The time runs from the first thread's start to the last one's end, so that it also covers
// threads that had to wait for a processor.
template <class T>
void measure(const Team& team, Cells<T> cells, Loop<T> loop, int warm_up, int repeats) {
  struct alignas(alignment) Record {
    Word start, end, result;
  };
  std::vector<Record> records(team.threads);
  for (int thread = 0; thread < team.threads; ++thread)
    cells.of(thread)[0] = cells.of(thread)[cells.second] = SYNC_INITIAL;

  team.run([&](int number) {
    T* first = cells.of(number);
    const volatile unsigned zero = 0;
    Thread<T> thread{first, first + cells.second, T(SYNC_OPERAND(number)), zero};
    loop(thread, warm_up);
#pragma omp barrier
    const Word start = nanoseconds();
    loop(thread, repeats);
    records[number] = {start, nanoseconds(), Word(thread.result)};
  });

  Word start = ~Word{0}, end = 0, sums[3] = {};
  for (int thread = 0; thread < team.threads; ++thread) {
    start = std::min(start, records[thread].start);
    end = std::max(end, records[thread].end);
    sums[0] += SYNC_WEIGHT(thread) * records[thread].result;
    sums[1] += SYNC_WEIGHT(thread) * Word(cells.of(thread)[0]);
    sums[2] += SYNC_WEIGHT(thread) * Word(cells.of(thread)[cells.second]);
  }
  std::printf("%llu %llu %llu %llu ", end - start, sums[0], sums[1], sums[2]);
}

template <class T>
void serve(char** arguments) {
  const bool dependent = Text(arguments[2]) == "latency";
  const Loop<T> baseline = loop_of<false, T>(arguments[1], dependent);
  const Loop<T> test = loop_of<true, T>(arguments[1], dependent);
  const Team team{arguments[4], std::atoi(arguments[5])};
  const std::size_t stride = std::atoll(arguments[6]), second = std::atoll(arguments[7]);

  const std::size_t bytes = 2 * second * sizeof(T);
  std::size_t space = bytes + alignment;
  void* memory = Text(arguments[8]) == "stack" ? alloca(space) : operator new(space);
  const Cells<T> cells{static_cast<T*>(std::align(alignment, bytes, memory, space)), stride,
                       second};

  print_seats(team);
  int warm_up, repeats;
  char order[256];
  while (std::fflush(stdout) == 0 && std::scanf("%d %d %255s", &warm_up, &repeats, order) == 3) {
    for (const char body : Text(order))
      measure(team, cells, body == 't' ? test : baseline, warm_up, repeats);
    std::puts("");
  }
}

int main(int count, char** arguments) {
  if (count != 9) return EXIT_FAILURE;
  const Text type = arguments[3];
  if (type == "int") serve<int>(arguments);
  if (type == "ull") serve<Word>(arguments);
  if (type == "float") serve<float>(arguments);
  if (type == "double") serve<double>(arguments);
}
