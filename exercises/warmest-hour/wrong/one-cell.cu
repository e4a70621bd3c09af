// fails: tier-2. Atomics on one cell take turns.
__global__ void warmest_hour(const float* readings, int* out, int hours) {
    __shared__ int warmest, when;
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
    if (me == 0) warmest = (int)best, when = hours;
    __syncthreads();
    if (me < hours) atomicMax(&warmest, (int)best);
    __syncthreads();
    if (best == warmest) atomicMin(&when, best_hour);
    __syncthreads();
    if (me == 0) out[station] = when;
}
