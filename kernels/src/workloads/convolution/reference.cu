// The right answer in FP64, where the data lies; see reference.rs.

extern "C" __global__ void reference(const float* in, const float* filter, double* answer, int rows,
                                     int columns) {
  const long long pixel = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (pixel / columns >= rows) return;

  double sum = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const long long row = pixel / columns + tap / 3 - 1, column = pixel % columns + tap % 3 - 1;
    if (row >= 0 && row < rows && column >= 0 && column < columns)
      sum += double{filter[tap]} * in[row * columns + column];
  }
  answer[pixel] = sum;
}
