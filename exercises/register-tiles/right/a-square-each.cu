// A thread's 16 results are neighbours, so a warp's stores have a stride of 4.
__global__ void product(const float* a, const float* b, float* c, int columns, int depth) {
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    __shared__ float a_tile[32][8], b_tile[8][32];
    float sums[4][4] = {};
    for (int start = 0; start < depth; start += 8) {
        for (int e = 8 * y + x; e < 256; e += 64) {
            a_tile[e / 8][e % 8] = a[(top + e / 8) * depth + start + e % 8];
            b_tile[e / 32][e % 32] = b[(start + e / 32) * columns + left + e % 32];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += a_tile[4 * y + i][k] * b_tile[k][4 * x + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + 4 * y + i) * columns + left + 4 * x + j] = sums[i][j];
}
