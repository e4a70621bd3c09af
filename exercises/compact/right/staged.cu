// The keepers are gathered in shared memory, and leave side by side.
__global__ void keep_loud(const float* x, float* out, int* count, float threshold, int n) {
    __shared__ float loud[256];
    __shared__ int kept, start;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) kept = 0;
    __syncthreads();
    if (i < n) {
        if (x[i] > threshold) loud[atomicAdd(&kept, 1)] = x[i];
    }
    __syncthreads();
    if (threadIdx.x == 0 && kept > 0) start = atomicAdd(count, kept);
    __syncthreads();
    if (threadIdx.x < kept) out[start + threadIdx.x] = loud[threadIdx.x];
}
