// BLOCK and PER_THREAD come from the suite.
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int first = blockIdx.x * BLOCK * PER_THREAD + threadIdx.x;
#pragma unroll
  for (int step = 0; step < PER_THREAD; ++step) {
    const int i = first + step * BLOCK;
    if (i < n) c[i] = a[i] + b[i];
  }
}

__global__ void plain_add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
