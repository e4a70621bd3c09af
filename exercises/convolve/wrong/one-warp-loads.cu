// fails: tier-1. One warp fills the whole tile.
__global__ void convolve(const float* in, float* out, const float* mask, int width, int height) {
    __shared__ float tile[20][20];
    int col = threadIdx.x, row = threadIdx.y;
    int left = 16 * blockIdx.x, top = 16 * blockIdx.y;
    for (int k = 16 * row + col; k < 20 * 20 && row < 2; k += 32) {
        int u = min(max(left + k % 20 - 2, 0), width - 1), v = min(max(top + k / 20 - 2, 0), height - 1);
        tile[k / 20][k % 20] = in[v * width + u];
    }
    __syncthreads();
    if (left + col >= width || top + row >= height) return;
    float sum = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) sum += mask[5 * j + i] * tile[row + j][col + i];
    out[(top + row) * width + left + col] = sum;
}
