// Every lane makes the same number of rounds, and the shuffles are written out.
#define ALL 0xffffffffu

__global__ void row_sums(const float* x, float* out, int rows, int columns) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, row = id / warpSize, lane = id % warpSize;
    float sum = 0.0f;
    for (int start = 0; start < columns; start += 32)
        sum += row < rows && start + lane < columns ? x[row * columns + start + lane] : 0.0f;
    sum += __shfl_down_sync(ALL, sum, 16);
    sum += __shfl_down_sync(ALL, sum, 8);
    sum += __shfl_down_sync(ALL, sum, 4);
    sum += __shfl_down_sync(ALL, sum, 2);
    sum += __shfl_down_sync(ALL, sum, 1);
    if (row < rows && lane == 0) out[row] = sum;
}
