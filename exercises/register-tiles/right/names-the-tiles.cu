// Every product names both tiles, and the compiler loads each value once.
__global__ void product(const float* a, const float* b, float* c, int columns, int depth) {
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    __shared__ float a_tile[32][8], b_tile[8][40];
    float sums[4][4] = {{0}};
    for (int start = 0; start < depth; start += 8) {
        for (int i = 0; i < 4; i++) {
            a_tile[y + 8 * i][x] = a[(top + y + 8 * i) * depth + start + x];
            b_tile[y][x + 8 * i] = b[(start + y) * columns + left + x + 8 * i];
        }
        __syncthreads();
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                for (int k = 0; k < 8; k++) sums[i][j] += a_tile[y + 8 * i][k] * b_tile[k][x + 8 * j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + y + 8 * i) * columns + left + x + 8 * j] = sums[i][j];
}
