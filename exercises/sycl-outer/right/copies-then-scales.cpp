// It stores one factor, and then multiplies it where it lies.
#include <sycl/sycl.hpp>

void outer(sycl::nd_item<2> it, const float* a, const float* b, float* out, int size) {
    int col = it.get_global_id(1), row = it.get_global_id(0);
    if (row < size && col < size) {
        out[row * size + col] = a[row];
        out[row * size + col] *= b[col];
    }
}
