// fails: tier-2. One warp adds eight each, and then one thread adds the 32.
__global__ void partial_sums(const float* x, float* out, int n) {
    extern __shared__ float sums[];
    int me = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    sums[me] = sum;
    __syncthreads();
    if (me < 32) {
        for (int k = me + 32; k < 256; k += 32) sum += sums[k];
        sums[me] = sum;
    }
    __syncthreads();
    for (int k = 1; k < 32 && me == 0; k++) sum += sums[k];
    if (me == 0) out[blockIdx.x] = sum;
}
