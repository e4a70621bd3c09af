// fails: tier-2. A thread's 16 results lie in one row, so each needs its own value of b.
__global__ void product(const float* a, const float* b, float* c, int columns, int depth) {
    int x = threadIdx.x, y = threadIdx.y, row = 4 * y + x / 2, first = x % 2;
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    __shared__ float a_tile[32][8], b_tile[8][40];
    float sums[16] = {0};
    for (int start = 0; start < depth; start += 8) {
        for (int i = 0; i < 4; i++) {
            a_tile[y + 8 * i][x] = a[(top + y + 8 * i) * depth + start + x];
            b_tile[y][x + 8 * i] = b[(start + y) * columns + left + x + 8 * i];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++)
            for (int j = 0; j < 16; j++) sums[j] += a_tile[row][k] * b_tile[k][first + 2 * j];
        __syncthreads();
    }
    __shared__ float results[32][33];  // so that the stores are coalesced
    for (int j = 0; j < 16; j++) results[row][first + 2 * j] = sums[j];
    __syncthreads();
    for (int e = 8 * y + x; e < 1024; e += 64) c[(top + e / 32) * columns + left + e % 32] = results[e / 32][e % 32];
}
