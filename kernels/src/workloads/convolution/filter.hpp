#pragma once

#include "portable.hpp"

namespace convolution {

// Row by row.
struct Filter {
  float at[9];
};

}  // namespace convolution
