// fails: tier-1. Four teams do the rows of all sixteen.
__global__ void csr_product(const int* starts, const int* columns,
                            const float* values, const float* x, float* y, int rows) {
    if (threadIdx.x >= 32) return;
    for (int team = threadIdx.x / 8; team < 16; team += 4) {
        int lane = threadIdx.x % 8, row = 16 * blockIdx.x + team;
        float sum = 0;
        if (row < rows)
            for (int k = starts[row] + lane, end = starts[row + 1]; k < end; k += 8) sum += values[k] * x[columns[k]];
        for (int step = 4; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step, 8);
        if (lane == 0 && row < rows) y[row] = sum;
    }
}
