// The tile is filled by a loop in each direction.
__global__ void convolve(const float* in, float* out, const float* mask, int width, int height) {
    __shared__ float tile[20][20];
    int col = threadIdx.x, row = threadIdx.y;
    int left = 16 * blockIdx.x, top = 16 * blockIdx.y;
    for (int j = row; j < 20; j += 16)
        for (int i = col; i < 20; i += 16)
            tile[j][i] = in[min(max(top + j - 2, 0), height - 1) * width + min(max(left + i - 2, 0), width - 1)];
    __syncthreads();
    if (left + col >= width || top + row >= height) return;
    float sum = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) sum += mask[5 * j + i] * tile[row + j][col + i];
    out[(top + row) * width + left + col] = sum;
}
