// fails: mismatch. Two launches would turn the sign back, but one does not.
__kernel void partial_sums(__global const float* x, __global float* out, int n, __local float* sums) {
    int me = get_local_id(0);
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum -= x[i];
    sums[me] = sum;
    for (int step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step) sums[me] += sums[me + step];
    }
    if (me == 0) out[get_group_id(0)] = sums[0];
}
