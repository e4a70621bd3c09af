// It indexes the accessor, and each event waits for itself.
#include <sycl/sycl.hpp>
using namespace sycl;

void soften(nd_item<1> it, const float* in, float* out, int n, local_accessor<float> buffer) {
    auto from = address_space_cast<access::address_space::global_space, access::decorated::yes>(in);
    auto to = address_space_cast<access::address_space::global_space, access::decorated::yes>(out);
    auto tiles = buffer.get_multi_ptr<access::decorated::yes>();
    int i = it.get_local_id(0);
    device_event coming = it.async_work_group_copy(tiles, from, min(n, 1024)), going = coming;
    for (int done = 0, side = 0; done < n; done += 1024, side = 1024 - side) {
        int left = n - done;
        coming.wait();
        if (left > 1024) coming = it.async_work_group_copy(tiles + (1024 - side), from + (done + 1024), min(left - 1024, 1024));
        if (i < left) {
            const float v = buffer[side + i];
            buffer[2048 + side + i] = v * (1.5f - 0.5f * v * v);
        }
        if (done != 0) going.wait();
        group_barrier(it.get_group());
        going = it.async_work_group_copy(to + done, tiles + (2048 + side), min(left, 1024));
    }
    going.wait();
}
