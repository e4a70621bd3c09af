// fails: tier-1. One block does the whole product.
__global__ void product(const float* a, const float* b, float* c, int columns, int depth) {
    int x = threadIdx.x, y = threadIdx.y;
    for (int tile = 0; tile < gridDim.x * gridDim.y && blockIdx.x + blockIdx.y == 0; tile++) {
        int left = tile % gridDim.x * 32, top = tile / gridDim.x * 32;
        __shared__ float a_tile[32][8], b_tile[8][40];
        float sums[4][4] = {{0}};
        for (int start = 0; start < depth; start += 8) {
            for (int i = 0; i < 4; i++) {
                a_tile[y + 8 * i][x] = a[(top + y + 8 * i) * depth + start + x];
                b_tile[y][x + 8 * i] = b[(start + y) * columns + left + x + 8 * i];
            }
            __syncthreads();
            for (int k = 0; k < 8; k++) {
                float from_a[4], from_b[4];
                for (int i = 0; i < 4; i++) from_a[i] = a_tile[y + 8 * i][k];
                for (int j = 0; j < 4; j++) from_b[j] = b_tile[k][x + 8 * j];
                for (int i = 0; i < 4; i++)
                    for (int j = 0; j < 4; j++) sums[i][j] += from_a[i] * from_b[j];
            }
            __syncthreads();
        }
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                c[(top + y + 8 * i) * columns + left + x + 8 * j] = sums[i][j];
    }
}
