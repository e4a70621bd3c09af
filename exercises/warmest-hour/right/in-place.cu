// The tree works in shared memory.
__global__ void warmest_hour(const float* readings, int* out, int hours) {
    __shared__ float warmest[128];
    __shared__ int when[128];
    int me = threadIdx.x, station = blockIdx.x;
    float best = -INFINITY;
    int best_hour = hours;
    for (int hour = me; hour < hours; hour += 128) {
        float reading = readings[station * hours + hour];
        if (reading > best) {
            best = reading;
            best_hour = hour;
        }
    }
    warmest[me] = best;
    when[me] = best_hour;
    for (int step = 64; step > 0; step /= 2) {
        __syncthreads();
        if (me >= step) continue;
        float mine = warmest[me], other = warmest[me + step];
        if (other > mine || (other == mine && when[me + step] < when[me])) {
            warmest[me] = other;
            when[me] = when[me + step];
        }
    }
    if (me == 0) out[station] = when[0];
}
