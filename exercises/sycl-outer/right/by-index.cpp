// An id holds both coordinates, and the spare work-items return.
#include <sycl/sycl.hpp>

void outer(sycl::nd_item<2> it, const float* a, const float* b, float* out, int size) {
    sycl::id<2> at = it.get_global_id();
    if (at[0] >= size || at[1] >= size) return;
    out[at[0] * size + at[1]] = b[at[1]] * a[at[0]];
}
