// Each row of the tile is mixed up, and needs no padding.
__global__ void transpose(const float* in, float* out, int width, int height) {
    __shared__ float tile[32][32];
    int lx = threadIdx.x, ly = threadIdx.y;
    int left = 32 * blockIdx.x, top = 32 * blockIdx.y;
    if (left + lx < width && top + ly < height) tile[ly][lx ^ ly] = in[(top + ly) * width + left + lx];
    __syncthreads();
    if (top + lx < height && left + ly < width) out[(left + ly) * height + top + lx] = tile[lx][ly ^ lx];
}
