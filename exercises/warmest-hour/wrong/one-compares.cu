// fails: tier-2. One thread compares all 128 candidates.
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
    __syncthreads();
    if (me > 0) return;
    for (int k = 1; k < 128; k++) {
        if (warmest[k] > best || (warmest[k] == best && when[k] < best_hour)) {
            best = warmest[k];
            best_hour = when[k];
        }
    }
    out[station] = best_hour;
}
