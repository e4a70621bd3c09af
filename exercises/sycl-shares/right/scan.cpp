// The last of the running totals is the sum, and the division is made in out.
#include <sycl/sycl.hpp>
using namespace sycl;

void shares(nd_item<1> it, const float* x, float* out, int width) {
    auto group = it.get_group();
    x += group.get_group_id(0) * width;
    out += group.get_group_id(0) * width;
    int col = it.get_local_linear_id();
    float total = group_broadcast(group, inclusive_scan_over_group(group, col < width ? x[col] : 0.0f, plus<float>()), 127);
    if (col < width) {
        out[col] = x[col];
        out[col] /= total;
    }
}
