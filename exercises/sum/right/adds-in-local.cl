// Each work-item adds its elements up in its own cell of sums.
__kernel void partial_sums(__global const float* x, __global float* out, int n, __local float* sums) {
    size_t me = get_local_id(0);
    sums[me] = 0.0f;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sums[me] += x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t s = get_local_size(0) / 2; s > 0; s >>= 1) {
        if (me < s) sums[me] = sums[me] + sums[me + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) out[get_group_id(0)] = sums[me];
}
