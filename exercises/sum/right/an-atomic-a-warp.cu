// Each warp adds as a tree, and the eight meet in one cell.
__global__ void partial_sums(const float* x, float* out, int n) {
    extern __shared__ float sums[];
    int me = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    if (me == 0) sums[0] = 0;
    __syncthreads();
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
    if (me % 32 == 0) atomicAdd(sums, sum);
    __syncthreads();
    if (me == 0) out[blockIdx.x] = sums[0];
}
