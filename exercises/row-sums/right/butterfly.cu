// Every lane gets the sum, and the last one stores it.
__global__ void row_sums(const float* x, float* out, int rows, int columns) {
    int lane = threadIdx.x % 32, row = blockIdx.x * 4 + threadIdx.x / 32;
    if (row >= rows) return;
    float sum = 0;
    for (int column = lane; column < columns; column += 32) sum += x[row * columns + column];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    if (lane == 31) out[row] = sum;
}
