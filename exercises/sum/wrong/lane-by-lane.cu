// fails: tier-2. The shuffles visit one lane after another.
__global__ void partial_sums(const float* x, float* out, int n) {
    extern __shared__ float sums[];
    int me = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    float total = 0;
    for (int lane = 0; lane < 32; lane++) total += __shfl_sync(0xffffffff, sum, lane);
    if (me % 32 == 0) sums[me / 32] = total;
    __syncthreads();
    for (int warp = 1; warp < 8 && me == 0; warp++) total += sums[warp];
    if (me == 0) out[blockIdx.x] = total;
}
