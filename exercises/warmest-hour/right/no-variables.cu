// Each thread's best so far is in shared memory from the start.
__global__ void warmest_hour(const float* readings, int* out, int hours) {
    __shared__ float warmest[128];
    __shared__ int when[128];
    int me = threadIdx.x, station = blockIdx.x;
    warmest[me] = -INFINITY;
    when[me] = 0;
    for (int hour = me; hour < hours; hour += 128) {
        if (readings[station * hours + hour] > warmest[me]) {
            warmest[me] = readings[station * hours + hour];
            when[me] = hour;
        }
    }
    for (int step = 64; step > 0; step /= 2) {
        __syncthreads();
        if (me >= step) continue;
        if (warmest[me + step] > warmest[me] || (warmest[me + step] == warmest[me] && when[me + step] < when[me])) {
            warmest[me] = warmest[me + step];
            when[me] = when[me + step];
        }
    }
    if (me == 0) out[station] = when[0];
}
