// fails: tier-1. One warp of each block moves its whole tile.
__global__ void transpose(const float* in, float* out, int width, int height) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, left = 32 * blockIdx.x, top = 32 * blockIdx.y;
    for (int y = threadIdx.y; y < 32 && threadIdx.y == 0; y++)
        if (left + x < width && top + y < height) tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32 && threadIdx.y == 0; y++)
        if (top + x < height && left + y < width) out[(left + y) * height + top + x] = tile[x][y];
}
