// The number is read for the sum, and again for its share.
#include <sycl/sycl.hpp>

void shares(sycl::nd_item<1> it, const float* x, float* out, int width) {
    size_t col = it.get_local_id(0), at = it.get_group(0) * width + col;
    float offer = 0;
    if (col < width) offer = x[at];
    float total = sycl::reduce_over_group(it.get_group(), offer, sycl::plus<>());
    if (col >= width) return;
    out[at] = x[at] / total;
}
