// The right answer in FP64, where the data lies. A thread sums a strip of rows in one column.

extern "C" __global__ void reference(const float* a, const float* b, double* answer, int m, int n,
                                     int k) {
  const long long column = blockIdx.x * blockDim.x + threadIdx.x;
  const long long top = (blockIdx.y * blockDim.y + threadIdx.y) * STRIP;
  if (column >= n) return;

  double sums[STRIP] = {};
  for (long long step = 0; step < k; ++step) {
    const double right = b[step * n + column];
#pragma unroll
    for (int row = 0; row < STRIP; ++row)
      if (top + row < m) sums[row] += a[(top + row) * k + step] * right;
  }
#pragma unroll
  for (int row = 0; row < STRIP; ++row)
    if (top + row < m) answer[(top + row) * n + column] = sums[row];
}
