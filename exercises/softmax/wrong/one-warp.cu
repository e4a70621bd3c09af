// fails: tier-1. One warp does the whole row.
__global__ void softmax(const float* scores, float* out, int columns) {
    __shared__ float kept[2048];
    if (threadIdx.x >= 32) return;
    int first = blockIdx.x * columns;
    float high = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < columns; i += 32) high = fmaxf(high, kept[i] = scores[first + i]);
    for (int step = 16; step > 0; step /= 2) high = fmaxf(high, __shfl_xor_sync(0xffffffff, high, step));
    for (int i = threadIdx.x; i < columns; i += 32) sum += expf(kept[i] - high);
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    for (int i = threadIdx.x; i < columns; i += 32) out[first + i] = expf(kept[i] - high) / sum;
}
