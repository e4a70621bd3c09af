// Every cell of the tile is set to 0, and then filled if the matrix reaches it.
__global__ void transpose(const float* in, float* out, int width, int height) {
    __shared__ float tile[32][32 + 1];
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = 0.0f;
    if (col < width && row < height) tile[threadIdx.y][threadIdx.x] = in[row * width + col];
    __syncthreads();
    int to_col = blockIdx.y * blockDim.y + threadIdx.x, to_row = blockIdx.x * blockDim.x + threadIdx.y;
    if (to_col < height && to_row < width) out[to_row * height + to_col] = tile[threadIdx.x][threadIdx.y];
}
