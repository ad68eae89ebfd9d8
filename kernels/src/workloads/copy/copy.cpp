#include "copy.hpp"

void copy(sycl::nd_item<1> item, const float* from, float* to, bench::Offset length) {
  const bench::Offset first_of_group = item.get_group(0) * item.get_local_range(0);
  copy_pack<WIDTH>(from, to, length, first_of_group + item.get_local_id(0));
}
