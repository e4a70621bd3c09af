// Two pointers change places, the last product follows the loop, and an if cuts off the negative sums.
__kernel void layer(__global const half* a, __global const half* b, __global const float* bias, __global float* c,
                    int width, int depth, __local half* tiles, __local float* sums) {
    int col = get_local_id(0), i = 16 * get_local_id(1) + col, left = 16 * get_group_id(0), top = 16 * get_group_id(1);
    __local half16 *now = (__local half16*)tiles, *next = now + 32;
    event_t copies = async_work_group_copy(sums, bias + left, 16, 0);
    async_work_group_strided_copy(now, (__global const half16*)(a + top * depth), 16, depth / 16, copies);
    async_work_group_strided_copy(now + 16, (__global const half16*)(b + left), 16, width / 16, copies);
    wait_group_events(1, &copies);
    if (get_local_id(1) > 0) sums[i] = sums[col];
    for (int k = 16; k < depth; k += 16) {
        copies = async_work_group_strided_copy(next, (__global const half16*)(a + top * depth + k), 16, depth / 16, 0);
        async_work_group_strided_copy(next + 16, (__global const half16*)(b + k * width + left), 16, width / 16, copies);
        matrix_mad_16x16(sums, (__local half*)now, (__local half*)(now + 16));
        wait_group_events(1, &copies);
        __local half16* used = now;
        now = next;
        next = used;
    }
    matrix_mad_16x16(sums, (__local half*)now, (__local half*)(now + 16));
    if (sums[i] < 0) sums[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    copies = async_work_group_strided_copy((__global float16*)(c + top * width + left), (__local float16*)sums, 16, width / 16, 0);
    wait_group_events(1, &copies);
}
