// fails: tier-1. One warp makes all of its block's products.
__global__ void product(const float* a, const float* b, float* c, int rows, int columns, int depth) {
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    __shared__ float a_tile[16][16], b_tile[16][16];
    float sums[8] = {0};
    for (int start = 0; start < depth; start += 16) {
        a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        b_tile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
        __syncthreads();
        for (int k = 0; k < 16 && y < 2; k++)
            for (int i = 0; i < 8; i++) sums[i] += a_tile[y + 2 * i][k] * b_tile[k][x];
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        if (y < 2 && row + 2 * i < rows && column < columns) c[(row + 2 * i) * columns + column] = sums[i];
}
