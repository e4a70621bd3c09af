// fails: tier-1. One warp loads both tiles.
__global__ void similarity(const float* a, const float* b, float* c,
                         int columns, int depth) {
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 16, top = blockIdx.y * 16;
    __shared__ float a_tile[16][16], b_tile[16][17];
    float sum = 0;
    for (int start = 0; start < depth; start += 16) {
        for (int row = y; row < 16 && y < 2; row += 2) {
            a_tile[row][x] = a[(top + row) * depth + start + x];
            b_tile[row][x] = b[(left + row) * depth + start + x];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[x][k];
        __syncthreads();
    }
    c[(top + y) * columns + left + x] = sum;
}
