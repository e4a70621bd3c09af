// fails: tier-1. One warp reads the whole row.
__global__ void warmest_hour(const float* readings, int* out, int hours) {
    __shared__ float warmest[128];
    __shared__ int when[128];
    int me = threadIdx.x, station = blockIdx.x;
    float best = -INFINITY;
    int best_hour = hours;
    for (int hour = me; hour < hours && me < 32; hour += 32) {
        float reading = readings[station * hours + hour];
        if (reading > best) {
            best = reading;
            best_hour = hour;
        }
    }
    for (int step = 64; step > 0; step /= 2) {
        if (me < 2 * step) {
            warmest[me] = best;
            when[me] = best_hour;
        }
        __syncthreads();
        if (me < step) {
            float other = warmest[me + step];
            int hour = when[me + step];
            if (other > best || (other == best && hour < best_hour)) {
                best = other;
                best_hour = hour;
            }
        }
    }
    if (me == 0) out[station] = best_hour;
}
