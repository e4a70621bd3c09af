// fails: tier-1. One warp does all four rows of its block.
__global__ void row_sums(const float* x, float* out, int rows, int columns) {
    if (threadIdx.x >= 32) return;
    for (int row = blockIdx.x * 4; row < min(rows, (int)blockIdx.x * 4 + 4); row++) {
        float sum = 0;
        for (int column = threadIdx.x; column < columns; column += 32) sum += x[row * columns + column];
        for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
        if (threadIdx.x == 0) out[row] = sum;
    }
}
