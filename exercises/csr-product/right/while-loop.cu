// A while loop over the row's length, and three shuffles written out.
__global__ void csr_product(const int* starts, const int* columns,
                            const float* values, const float* x, float* y, int rows) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, row = id >> 3, k = id & 7;
    int length = row < rows ? starts[row + 1] - starts[row] : 0;
    float sum = 0.0f;
    while (k < length) {
        sum = sum + values[starts[row] + k] * x[columns[starts[row] + k]];
        k += 8;
    }
    sum += __shfl_down_sync(0xffffffff, sum, 4);
    sum += __shfl_down_sync(0xffffffff, sum, 2);
    sum += __shfl_down_sync(0xffffffff, sum, 1);
    if (row < rows && (id & 7) == 0) y[row] = sum;
}
