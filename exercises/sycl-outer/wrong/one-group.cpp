// fails: tier-1. One group does the whole table.
#include <sycl/sycl.hpp>

void outer(sycl::nd_item<2> it, const float* a, const float* b, float* out, int size) {
    if (it.get_group_linear_id() > 0) return;
    for (int row = it.get_local_id(0); row < size; row += 32)
        for (int col = it.get_local_id(1); col < size; col += 32) out[row * size + col] = a[row] * b[col];
}
