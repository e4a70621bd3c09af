// fails: tier-2. Atomics on one cell take turns.
__global__ void partial_sums(const float* x, float* out, int n) {
    extern __shared__ float sums[];
    int me = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    if (me == 0) sums[0] = 0;
    __syncthreads();
    atomicAdd(sums, sum);
    __syncthreads();
    if (me == 0) out[blockIdx.x] = sums[0];
}
