// fails: tier-1. One warp works out all of its block's pixels.
__global__ void convolve(const float* in, float* out, const float* mask, int width, int height) {
    __shared__ float tile[20][20];
    int col = threadIdx.x, row = threadIdx.y;
    int left = 16 * blockIdx.x, top = 16 * blockIdx.y;
    for (int k = 16 * row + col; k < 20 * 20; k += 16 * 16) {
        int u = min(max(left + k % 20 - 2, 0), width - 1), v = min(max(top + k / 20 - 2, 0), height - 1);
        tile[k / 20][k % 20] = in[v * width + u];
    }
    __syncthreads();
    if (row >= 2 || left + col >= width) return;
    float weights[25];
    for (int k = 0; k < 25; k++) weights[k] = mask[k];
    for (; row < 16 && top + row < height; row += 2) {
        float sum = 0;
        for (int k = 0; k < 25; k++) sum += weights[k] * tile[row + k / 5][col + k % 5];
        out[(top + row) * width + left + col] = sum;
    }
}
