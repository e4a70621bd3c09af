// fails: tier-1. One group does every row.
__global__ void ell_product(const int* columns, const float* values, const float* x, float* y, int rows, int slots) {
    for (int row = threadIdx.x; row < rows && blockIdx.x == 0; row += 64) {
        float sum = 0;
        for (int slot = 0; slot < slots; slot++) {
            int column = columns[slot * rows + row];
            if (column < 0) break;
            sum += values[slot * rows + row] * x[column];
        }
        y[row] = sum;
    }
}
