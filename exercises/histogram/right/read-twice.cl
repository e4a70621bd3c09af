// The delay is named in the test and again as the bin.
__kernel void histogram(__global const int* d, __global int* bins, int n) {
    __local int counts[1000];
    for (int b = get_local_id(0); b < 1000; b += get_local_size(0)) counts[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[d[i] > 999 ? 999 : d[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = get_local_id(0); b < 1000; b += get_local_size(0)) atomic_add(&bins[b], counts[b]);
}
