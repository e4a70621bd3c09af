// fails: tier-2. The running sum lives in shared memory.
__global__ void polynomial(const float* x, const float* c, float* out, int terms, int n) {
    __shared__ volatile float sums[128];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float at = x[i];
    sums[threadIdx.x] = 0;
    for (int k = 0; k < terms; k++) sums[threadIdx.x] = sums[threadIdx.x] * at + c[k];
    out[i] = sums[threadIdx.x];
}
