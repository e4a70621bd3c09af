// A joint algorithm reads the row itself.
#include <sycl/sycl.hpp>

void shares(sycl::nd_item<1> it, const float* x, float* out, int width) {
    int row = it.get_group(0), col = it.get_local_id(0);
    float mine = col < width ? x[row * width + col] : 0.0f;
    const float* first = x + row * width;
    float total = sycl::joint_reduce(it.get_group(), first, first + width, sycl::plus<float>());
    if (col < width) out[row * width + col] = mine / total;
}
