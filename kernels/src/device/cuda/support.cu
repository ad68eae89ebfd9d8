// The harness's own kernels: filling and comparing buffers, and holding a stream.

using Index = unsigned long long;

// The order is that of `Element` in Rust.
enum class Element : int { f32, f64, i32, u32, i64, u64, u8 };

// Calls `action` with `data` as a pointer to its real type.
template <class Action>
__device__ __forceinline__ void with_type(Element element, void* data, Action action) {
  switch (element) {
    case Element::f32:
      return action(static_cast<float*>(data));
    case Element::f64:
      return action(static_cast<double*>(data));
    case Element::i32:
      return action(static_cast<int*>(data));
    case Element::u32:
      return action(static_cast<unsigned*>(data));
    case Element::i64:
      return action(static_cast<long long*>(data));
    case Element::u64:
      return action(static_cast<unsigned long long*>(data));
    case Element::u8:
      return action(static_cast<unsigned char*>(data));
  }
}

template <class Action>
__device__ __forceinline__ void for_each_index(Index length, Action action) {
  const Index stride = Index{gridDim.x} * blockDim.x;
  for (Index index = Index{blockIdx.x} * blockDim.x + threadIdx.x; index < length; index += stride)
    action(index);
}

template <class ValueAt>
__device__ __forceinline__ void fill(void* data, Element element, Index length, ValueAt value_at) {
  with_type(element, data, [&](auto* typed) {
    for_each_index(length, [&](Index index) { typed[index] = value_at(index); });
  });
}

// SplitMix64, as in Rust's `uniform`.
__device__ Index mix(Index state, Index step) {
  Index bits = state + (step + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

extern "C" __global__ void fill_uniform(void* data, Element element, Index length, double low,
                                        double high, Index seed, Index stream) {
  const Index state = mix(seed, stream);
  fill(data, element, length,
       [=](Index index) { return low + (high - low) * ((mix(state, index) >> 11) * 0x1p-53); });
}

extern "C" __global__ void fill_index_sum(void* data, Element element, Index length,
                                          Index columns) {
  fill(data, element, length, [=](Index index) { return index / columns + index % columns; });
}

// The layout is that of `Comparison` in Rust.
struct Comparison {
  Index wrong;
  Index first_wrong;
  double magnitude_sum;
  double squared_error_sum;
  double squared_answer_sum;
};

template <class T>
__device__ void add_over_warp(T* total, T value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

extern "C" __global__ void compare(void* output, Element output_element, void* answers,
                                   Element answer_element, Index length, double absolute,
                                   double relative, Comparison* total) {
  Comparison own = {0, ~Index{0}, 0, 0, 0};
  for_each_index(length, [&](Index index) {
    double actual, answer;
    with_type(output_element, output, [&](auto* typed) { actual = typed[index]; });
    with_type(answer_element, answers, [&](auto* typed) { answer = typed[index]; });
    const double error = fabs(actual - answer);
    if (!(isfinite(error) && error <= absolute + relative * fabs(answer))) {
      own.wrong += 1;
      own.first_wrong = min(own.first_wrong, index);
    }
    own.magnitude_sum += fabs(actual);
    own.squared_error_sum += error * error;
    own.squared_answer_sum += answer * answer;
  });
  if (own.wrong > 0) {
    atomicAdd(&total->wrong, own.wrong);
    atomicMin(&total->first_wrong, own.first_wrong);
  }
  add_over_warp(&total->magnitude_sum, own.magnitude_sum);
  add_over_warp(&total->squared_error_sum, own.squared_error_sum);
  add_over_warp(&total->squared_answer_sum, own.squared_answer_sum);
}

extern "C" __global__ void checksum(void* data, Element element, Index length, Index* total) {
  Index own = 0;
  with_type(element, data, [&](auto* typed) {
    for_each_index(length, [&](Index index) {
      const auto value = typed[index];
      Index bits = 0;
      memcpy(&bits, &value, sizeof value);
      own += mix(bits, index);
    });
  });
  add_over_warp(total, own);
}

// The layout is that of `Flags` in Rust.
struct HoldFlags {
  unsigned released;
  unsigned timed_out;
};

__device__ Index nanoseconds() {
  Index now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ unsigned multiprocessor() {
  unsigned number;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}

// The layout is that of `Stamp` in Rust. It is written in one store.
struct alignas(16) Stamp {
  Index cycles;
  Index nanoseconds;
};

// Reads both clocks of each multiprocessor on a tick of the timer, which may be a microsecond long.
extern "C" __global__ void stamp(Stamp* stamps) {
  const Index start = nanoseconds();
  Index now = start;
  while (now == start) now = nanoseconds();
  stamps[multiprocessor()] = {static_cast<Index>(clock64()), now};
}

// Keeps the stream busy while the host queues work behind it, so that no sample waits for the host.
extern "C" __global__ void hold(volatile HoldFlags* flags, Index timeout_ns) {
  const Index start = nanoseconds();
  while (!flags->released) {
    if (nanoseconds() - start > timeout_ns) {
      flags->timed_out = 1;
      return;
    }
  }
}

// Finds the most blocks that are on one multiprocessor at once. Each stays long enough for all
// that fit to arrive.
extern "C" __global__ void census(unsigned* most, unsigned* present) {
  constexpr Index stay_ns = 20000;
  unsigned* const here = present + multiprocessor();
  if (threadIdx.x == 0) {
    atomicMax(most, atomicAdd(here, 1) + 1);
    for (const Index start = nanoseconds(); nanoseconds() - start < stay_ns;) {
    }
    atomicSub(here, 1);
    __threadfence();
  }
  __syncthreads();
}
