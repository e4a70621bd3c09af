// The row's end is read in every round, and the shuffles are a butterfly.
__global__ void csr_product(const int* starts, const int* columns,
                            const float* values, const float* x, float* y, int rows) {
    int lane = threadIdx.x % 8, row = 16 * blockIdx.x + threadIdx.x / 8;
    float sum = 0;
    if (row < rows) {
        for (int k = starts[row] + lane; k < starts[row + 1]; k += 8) sum += values[k] * x[columns[k]];
    }
    for (int step = 4; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    if (lane == 0 && row < rows) y[row] = sum;
}
