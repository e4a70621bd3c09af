// fails: tier-1. One work-item clears all the bins.
__kernel void histogram(__global const int* delays, __global int* bins, int n) {
    __local int ours[1000];
    int me = get_local_id(0);
    for (int bin = 0; bin < 1000 && me == 0; bin++) ours[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&ours[min(delays[i], 999)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = me; bin < 1000; bin += 128)
        if (ours[bin] > 0) atomic_add(&bins[bin], ours[bin]);
}
