// The count is kept in place itself.
__kernel void places(__global const float* times, __global int* place) {
    __local float race[64];
    int i = get_global_id(0), me = get_local_id(0);
    race[me] = times[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    place[i] = 1;
    for (int k = 0; k < 64; k++) place[i] += race[k] < race[me] ? 1 : 0;
}
