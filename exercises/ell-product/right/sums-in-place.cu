// The sum is built up in y.
__global__ void ell_product(const int* columns, const float* values,
                            const float* x, float* y, int rows, int slots) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= rows) return;
    y[r] = 0;
    for (int s = 0; s < slots; s++) {
        if (columns[s * rows + r] == -1) return;
        y[r] += values[s * rows + r] * x[columns[s * rows + r]];
    }
}
