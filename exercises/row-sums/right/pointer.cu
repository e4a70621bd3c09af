// A pointer walks the row, and a function adds the lanes.
__device__ float over_warp(float value) {
    for (int distance = 1; distance < 32; distance <<= 1) value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

__global__ void row_sums(const float* x, float* out, int rows, int columns) {
    int row = 4 * blockIdx.x + (threadIdx.x >> 5);
    if (row < rows) {
        const float *at = x + row * columns + (threadIdx.x & 31), *end = x + (row + 1) * columns;
        float sum = 0;
        for (; at < end; at += 32) sum += *at;
        sum = over_warp(sum);
        if ((threadIdx.x & 31) == 0) out[row] = sum;
    }
}
