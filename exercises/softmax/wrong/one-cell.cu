// fails: tier-3. Atomics on one cell take turns.
__global__ void softmax(const float* scores, float* out, int columns) {
    __shared__ float kept[2048], highs[256], sums[256];
    int own = threadIdx.x, first = blockIdx.x * columns;

    float high = -1e30f;
    for (int i = own; i < columns; i += 256) {
        float score = scores[first + i];
        kept[i] = score;
        high = fmaxf(high, score);
    }
    highs[own] = high;
    __syncthreads();
    for (int step = 128; step > 0; step /= 2) {
        if (own < step) highs[own] = fmaxf(highs[own], highs[own + step]);
        __syncthreads();
    }
    high = highs[0];

    float sum = 0;
    for (int i = own; i < columns; i += 256) sum += expf(kept[i] - high);
    if (own == 0) sums[0] = 0;
    __syncthreads();
    atomicAdd(sums, sum);
    __syncthreads();
    sum = sums[0];

    for (int i = own; i < columns; i += 256) out[first + i] = expf(kept[i] - high) / sum;
}
