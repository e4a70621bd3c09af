// fails: tier-1. One block does every tile.
__global__ void product(const float* a, const float* b, float* c, int rows, int columns, int depth) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    if (blockIdx.x || blockIdx.y) return;
    for (int tile = 0; tile < gridDim.x * gridDim.y; tile++) {
        int column = tile % gridDim.x * 16 + x, row = tile / gridDim.x * 16 + y;
        float sum = 0;
        for (int start = 0; start < depth; start += 16) {
            a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
            b_tile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
            __syncthreads();
            for (int k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[k][x];
            __syncthreads();
        }
        if (row < rows && column < columns) c[row * columns + column] = sum;
    }
}
