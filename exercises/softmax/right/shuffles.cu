// The row stays in registers, and the division is a logarithm.
__device__ float over_warp(float value, bool largest) {
    for (int step = 16; step > 0; step /= 2) {
        float other = __shfl_xor_sync(0xffffffff, value, step);
        value = largest ? fmaxf(value, other) : value + other;
    }
    return value;
}

__device__ float over_block(float value, bool largest) {
    __shared__ float parts[2][8];
    int lane = threadIdx.x % 32;
    value = over_warp(value, largest);
    if (lane == 0) parts[largest][threadIdx.x / 32] = value;
    __syncthreads();
    return over_warp(lane < 8 ? parts[largest][lane] : largest ? -INFINITY : 0, largest);
}

__global__ void softmax(const float* scores, float* out, int columns) {
    int own = threadIdx.x, first = blockIdx.x * columns;
    float kept[8], high = -INFINITY, sum = 0;
    for (int k = 0; k < 8; k++) {
        kept[k] = own + 256 * k < columns ? scores[first + own + 256 * k] : -INFINITY;
        high = fmaxf(high, kept[k]);
    }
    high = over_block(high, true);
    for (int k = 0; k < 8; k++) sum += __expf(kept[k] - high);
    sum = over_block(sum, false);
    for (int k = 0; k < 8; k++)
        if (own + 256 * k < columns) out[first + own + 256 * k] = expf(kept[k] - (high + logf(sum)));
}
