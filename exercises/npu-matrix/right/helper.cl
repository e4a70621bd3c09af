// A function fetches a pair of tiles, and the bias is added last.
event_t fetch(__local half* to, __global const half* a, __global const half* b, int width, int depth, int k) {
    __global const half* from_a = a + 16 * get_group_id(1) * depth + k;
    __global const half* from_b = b + k * width + 16 * get_group_id(0);
    event_t first = async_work_group_strided_copy((__local half16*)to, (__global const half16*)from_a, 16, depth / 16, 0);
    return async_work_group_strided_copy((__local half16*)(to + 256), (__global const half16*)from_b, 16, width / 16, first);
}

__kernel void layer(__global const half* a, __global const half* b, __global const float* bias, __global float* c,
                    int width, int depth, __local half* tiles, __local float* sums) {
    __local float biases[16];
    int x = get_local_id(0), y = get_local_id(1);
    event_t lifted = async_work_group_copy(biases, bias + 16 * get_group_id(0), 16, 0);
    event_t ready = fetch(tiles, a, b, width, depth, 0);
    sums[16 * y + x] = 0;
    for (int t = 0; t < depth / 16; t++) {
        wait_group_events(1, &ready);
        if (t + 1 < depth / 16) ready = fetch(tiles + 512 * ((t + 1) % 2), a, b, width, depth, 16 * (t + 1));
        matrix_mad_16x16(sums, tiles + 512 * (t % 2), tiles + 512 * (t % 2) + 256);
    }
    wait_group_events(1, &lifted);
    sums[16 * y + x] = fmax(sums[16 * y + x] + biases[x], 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    __global float* corner = c + 16 * get_group_id(1) * width + 16 * get_group_id(0);
    event_t sent = async_work_group_strided_copy((__global float16*)corner, (__local float16*)sums, 16, width / 16, 0);
    wait_group_events(1, &sent);
}
