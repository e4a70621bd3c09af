// One array, with a barrier between reading it and writing it.
__kernel void four_steps(__global const float* before, __global float* after, int n) {
    __local float cells[136];
    int me = get_local_id(0), first = get_group_id(0) * 128;
    cells[me] = before[(first + me - 4 + n) % n];
    if (me < 8) cells[128 + me] = before[(first + 124 + me) % n];
    for (int step = 0; step < 4; step++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float own = 0.25f * cells[me] + 0.5f * cells[me + 1] + 0.25f * cells[me + 2], extra = 0;
        if (me < 6) extra = 0.25f * cells[me + 128] + 0.5f * cells[me + 129] + 0.25f * cells[me + 130];
        barrier(CLK_LOCAL_MEM_FENCE);
        cells[me + 1] = own;
        if (me < 6) cells[me + 129] = extra;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    after[get_global_id(0)] = cells[me + 4];
}
