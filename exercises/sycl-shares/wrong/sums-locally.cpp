// fails: tier-1. Each work-item goes through the whole row, in local memory.
#include <sycl/sycl.hpp>

void shares(sycl::nd_item<1> it, const float* x, float* out, int width) {
    int row = it.get_group(0), col = it.get_local_id(0);
    float mine = col < width ? x[row * width + col] : 0.0f;
    auto& kept = *sycl::ext::oneapi::group_local_memory_for_overwrite<float[128]>(it.get_group());
    kept[col] = mine;
    sycl::group_barrier(it.get_group());
    float total = 0;
    for (int k = 0; k < width; k++) total += kept[k];
    if (col < width) out[row * width + col] = mine / total;
}
