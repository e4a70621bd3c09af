// fails: mismatch. An int drops the fraction.
__global__ void warmest(const float* readings, int* out, int days) {
    int day = blockIdx.x * blockDim.x + threadIdx.x;
    if (day >= days) return;
    int best = readings[day * 24];
    int when = 0;
    for (int hour = 1; hour < 24; hour++) {
        float reading = readings[day * 24 + hour];
        if (reading > best) {
            best = reading;
            when = hour;
        }
    }
    out[day] = when;
}
