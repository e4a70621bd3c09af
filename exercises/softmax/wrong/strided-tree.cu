// fails: tier-3. The busy threads of the tree meet in a few banks.
__device__ float over_block(float value, bool largest) {
    __shared__ float cells[2][256];
    float* parts = cells[largest];
    parts[threadIdx.x] = value;
    for (int step = 1; step < 256; step *= 2) {
        __syncthreads();
        int at = 2 * step * threadIdx.x;
        if (at < 256) parts[at] = largest ? fmaxf(parts[at], parts[at + step]) : parts[at] + parts[at + step];
    }
    __syncthreads();
    return parts[0];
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
        if (own + 256 * k < columns) out[first + own + 256 * k] = __expf(kept[k] - high) / sum;
}
