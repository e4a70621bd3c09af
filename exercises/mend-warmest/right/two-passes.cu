// First the highest temperature, and then the first hour that has it.
__global__ void warmest(const float* readings, int* out, int days) {
    int day = blockIdx.x * blockDim.x + threadIdx.x;
    if (day >= days) return;
    float best = readings[day * 24];
    for (int hour = 1; hour < 24; hour++) best = fmaxf(best, readings[day * 24 + hour]);
    out[day] = 0;
    while (readings[day * 24 + out[day]] != best) out[day]++;
}
