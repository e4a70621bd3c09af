// The sample is read for its flag, and again after the scan.
__kernel void keep_loud(__global const float* x, __global float* out, __global int* count, float threshold, int n) {
    __local int flags[256];
    __local int start;
    int me = get_local_id(0), i = get_global_id(0);
    if (i < n && x[i] > threshold) flags[me] = 1;
    else flags[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 1; d < get_local_size(0); d <<= 1) {
        int before = me >= d ? flags[me - d] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        flags[me] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) start = atomic_add(count, flags[255]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n && x[i] > threshold) out[start + flags[me] - 1] = x[i];
}
