// A work-item's own time comes from local memory too.
__kernel void places(__global const float* times, __global int* place) {
    __local float race[64];
    int i = get_global_id(0);
    race[get_local_id(0)] = times[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    int faster = 0;
    for (int k = 0; k < 64; k++) faster += race[k] < race[get_local_id(0)];
    place[i] = faster + 1;
}
