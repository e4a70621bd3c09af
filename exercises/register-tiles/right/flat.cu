// Flat tiles, which the threads fill by their number, and one flat array of sums.
__global__ void product(const float* a, const float* b, float* c, int columns, int depth) {
    __shared__ float as[256], bs[256];
    int me = threadIdx.y * 8 + threadIdx.x;
    a += blockIdx.y * 32 * depth;
    b += blockIdx.x * 32;
    c += blockIdx.y * 32 * columns + blockIdx.x * 32;
    float sums[16];
    for (int r = 0; r < 16; r++) sums[r] = 0;
    for (int start = 0; start < depth; start += 8) {
        for (int e = me; e < 256; e += 64) {
            as[e] = a[e / 8 * depth + start + e % 8];
            bs[e] = b[(start + e / 32) * columns + e % 32];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++)
            for (int r = 0; r < 16; r++) sums[r] += as[(threadIdx.y + r / 4 * 8) * 8 + k] * bs[k * 32 + threadIdx.x + r % 4 * 8];
        __syncthreads();
    }
    for (int r = 0; r < 16; r++) c[(threadIdx.y + r / 4 * 8) * columns + threadIdx.x + r % 4 * 8] = sums[r];
}
