// One plain sweep, where the data lies; see reference.rs.

extern "C" __global__ void reference(int first_block_y, const float* from, float* to, int rows,
                                     int columns) {
  const long long column = blockIdx.x * blockDim.x + threadIdx.x;
  const long long row = (first_block_y + blockIdx.y) * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) return;

  const float* point = from + row * columns + column;
  const bool is_fixed = row == 0 || row == rows - 1 || column == 0 || column == columns - 1;
  to[row * columns + column] =
      is_fixed ? *point : 0.2f * (*point + point[-columns] + point[columns] + point[-1] + point[1]);
}
