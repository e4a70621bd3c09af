__kernel void four_steps(__global const float* before, __global float* after, int n) {
    int me = get_local_id(0), first = get_group_id(0) * 128;
    // BEGIN SOLUTION
    __local float cells[136], spare[136];
    __local float *from = cells, *to = spare;
    for (int i = me; i < 136; i += 128) from[i] = before[(first + i - 4 + n) % n];
    for (int step = 1; step <= 4; step++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = step + me; i < 136 - step; i += 128)
            to[i] = 0.25f * from[i - 1] + 0.5f * from[i] + 0.25f * from[i + 1];
        __local float* old = from;
        from = to;
        to = old;
    }
    after[first + me] = from[me + 4];  // this work-item wrote it in the last step
    // END SOLUTION
}
