// The place comes from the group's and the work-item's ids, and a pointer finds the row.
#include <sycl/sycl.hpp>
using namespace sycl;

void outer(nd_item<2> it, const float* a, const float* b, float* out, int size) {
    auto place = [&](int d) -> int { return it.get_group(d) * it.get_local_range(d) + it.get_local_id(d); };
    if (place(0) < size) {
        float* row = out + place(0) * size;
        if (place(1) < size) row[place(1)] = a[place(0)] * b[place(1)];
    }
}
