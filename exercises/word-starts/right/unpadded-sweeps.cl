// A sweep up a tree and another down it, with bank conflicts that no tier is about.
__kernel void word_starts(__global const int* lengths, __global int* starts, int words) {
    __local int totals[256];
    int me = get_local_id(0), first = get_group_id(0) * words;
    int length = me < words ? lengths[first + me] : 0;
    totals[me] = length;
    for (int step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int to = 2 * step * (me + 1) - 1, from = to - step;
        if (to < 256) totals[to] += totals[from];
    }
    for (int step = 64; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int from = 2 * step * (me + 1) - 1, to = from + step;
        if (to < 256) totals[to] += totals[from];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < words) starts[first + me] = totals[me] - length;
}
