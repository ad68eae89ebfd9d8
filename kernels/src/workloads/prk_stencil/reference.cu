// The right answer where the data lies; see reference.rs. The intrinsics keep the compiler from
// fusing away the rounding errors that the compensated sum collects.

extern "C" __global__ void reference(const REAL* in, const REAL* out, const double* weights,
                                     double* in_answer, double* out_answer, int n, int radius,
                                     int passes) {
  const long long column = blockIdx.x * blockDim.x + threadIdx.x;
  const long long row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;

  double sum = 0, error = 0;
  if (row >= radius && row < n - radius && column >= radius && column < n - radius) {
    for (int down = -radius; down <= radius; ++down) {
      for (int right = -radius; right <= radius; ++right) {
        const double weight = *weights++;
        if (weight == 0) continue;
        const double value = in[(row + down) * n + column + right];
        const double product = __dmul_rn(weight, value);
        const double total = __dadd_rn(sum, product);
        const double added = total - sum;
        error += fma(weight, value, -product) + ((sum - (total - added)) + (product - added));
        sum = total;
      }
    }
  }
  in_answer[row * n + column] = double{in[row * n + column]} + passes;
  out_answer[row * n + column] = out[row * n + column] + passes * (sum + error);
}
