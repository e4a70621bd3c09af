// A lambda fetches one tile, and ?: cuts off the negative sums.
#include <sycl/sycl.hpp>
using namespace sycl;

void layer(nd_item<2> it, const half* a, const half* b, const float* bias, float* c, int width, int depth,
           local_accessor<half> tiles, local_accessor<float> sums) {
    constexpr auto global = access::address_space::global_space, local = access::address_space::local_space;
    constexpr auto yes = access::decorated::yes;
    int row = it.get_local_id(0), col = it.get_local_id(1), top = 16 * it.get_group(0), left = 16 * it.get_group(1);
    auto fetch = [&](int to, const half* from, int pitch) {
        return it.async_work_group_copy(address_space_cast<local, yes>((vec<half, 16>*)&tiles[to]),
                                        address_space_cast<global, yes>((vec<half, 16>*)from), 16, pitch / 16);
    };
    auto results = address_space_cast<local, yes>((vec<float, 16>*)&sums[0]);
    device_event biases = it.async_work_group_copy(results, address_space_cast<global, yes>((vec<float, 16>*)(bias + left)), 1);
    device_event from_a = fetch(0, a + top * depth, depth), from_b = fetch(256, b + left, width);
    biases.wait();
    if (row != 0) sums[16 * row + col] = sums[col];
    for (int t = 0; 16 * t < depth; t++) {
        int here = t % 2 == 0 ? 0 : 512, k = 16 * (t + 1);
        from_a.wait();
        from_b.wait();
        if (k < depth) {
            from_a = fetch(512 - here, a + top * depth + k, depth);
            from_b = fetch(768 - here, b + k * width + left, width);
        }
        ext::hetero_lab::matrix_mad_16x16(it.get_group(), &sums[0], &tiles[here], &tiles[here + 256]);
    }
    sums[16 * row + col] = sums[16 * row + col] > 0 ? sums[16 * row + col] : 0;
    group_barrier(it.get_group());
    it.async_work_group_copy(address_space_cast<global, yes>((vec<float, 16>*)(c + top * width + left)), results, 16, width / 16).wait();
}
