#include <sycl/sycl.hpp>

void transpose(sycl::nd_item<2> it, const float* in, float* out, int n) {
  auto& tile = *sycl::ext::oneapi::group_local_memory_for_overwrite<float[16][17]>(it.get_group());
  int x = it.get_local_id(1), y = it.get_local_id(0);
  tile[y][x] = in[it.get_global_id(0) * n + it.get_global_id(1)];
  sycl::group_barrier(it.get_group());
  out[(it.get_group(1) * 16 + y) * n + it.get_group(0) * 16 + x] = tile[x][y];
}
