enum class Fault { none, wrong_element, nan, unwritten, crash, hang };

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

extern "C" __global__ void probe(const float* from, float* to, unsigned long long duration_ns) {
  const unsigned long long start = nanoseconds();
  const Fault fault = threadIdx.x == VICTIM ? Fault::FAULT : Fault::none;
  float value = from[threadIdx.x];
  if (fault == Fault::wrong_element) value += 1e-3f;
  if (fault == Fault::nan) value = nanf("");
  if (fault == Fault::crash) to += 1ll << 44;
  if (fault != Fault::unwritten) to[threadIdx.x] = value;
  while (nanoseconds() - start < duration_ns || fault == Fault::hang) {
  }
}
