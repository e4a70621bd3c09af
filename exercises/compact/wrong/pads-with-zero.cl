// fails: hidden. 0 is greater than a negative threshold.
__kernel void keep_loud(__global const float* x, __global float* out, __global int* count, float threshold, int n) {
    int me = get_local_id(0), i = get_global_id(0);
    __local int totals[256];
    __local int start;
    float sample = i < n ? x[i] : 0;
    int keep = sample > threshold, total = keep;
    for (int distance = 1; distance < 256; distance *= 2) {
        totals[me] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= distance) total += totals[me - distance];
        barrier(CLK_LOCAL_MEM_FENCE);  // everyone has read, so the next round may write
    }
    if (me == 255) start = atomic_add(count, total);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (keep) out[start + total - 1] = sample;
}
