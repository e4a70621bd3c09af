// It goes back from midnight, so a tie goes to the later one seen.
__global__ void warmest(const float* readings, int* out, int days) {
    int day = blockIdx.x * blockDim.x + threadIdx.x;
    if (day >= days) return;
    float best = -INFINITY;
    int when = 0, hour = 24;
    while (hour--) {
        if (readings[day * 24 + hour] >= best) {
            best = readings[day * 24 + hour];
            when = hour;
        }
    }
    out[day] = when;
}
