// fails: tier-2. Atomics on one cell take turns, in global memory too.
__global__ void partial_sums(const float* x, float* out, int n) {
    int me = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    if (me == 0) out[blockIdx.x] = 0;
    __syncthreads();
    atomicAdd(&out[blockIdx.x], sum);
}
