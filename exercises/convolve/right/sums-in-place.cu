// The mask is constant, the clamps are ifs, and the sum is built up in out.
__constant__ float mask[25];

__global__ void convolve(const float* in, float* out, int width, int height) {
    __shared__ float tile[20][20];
    for (int k = threadIdx.y * blockDim.x + threadIdx.x; k < 400; k += blockDim.x * blockDim.y) {
        int u = blockIdx.x * 16 + k % 20 - 2, v = blockIdx.y * 16 + k / 20 - 2;
        if (u < 0) u = 0;
        if (u >= width) u = width - 1;
        if (v < 0) v = 0;
        if (v >= height) v = height - 1;
        tile[k / 20][k % 20] = in[v * width + u];
    }
    __syncthreads();
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < width && y < height) {
        out[y * width + x] = 0;
        for (int j = 0; j < 5; j++)
            for (int i = 0; i < 5; i++) out[y * width + x] += mask[5 * j + i] * tile[threadIdx.y + j][threadIdx.x + i];
    }
}
