// Two pointers walk down the slots.
__global__ void ell_product(const int* columns, const float* values,
                            const float* x, float* y, int rows, int slots) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        const int* column = columns + row;
        const float* value = values + row;
        float sum = 0;
        while (slots-- > 0 && *column >= 0) {
            sum += *value * x[*column];
            column += rows;
            value += rows;
        }
        y[row] = sum;
    }
}
