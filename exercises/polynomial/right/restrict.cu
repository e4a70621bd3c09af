// The starter, with a promise that lets the compiler keep the sum in a register.
__global__ void polynomial(const float* __restrict__ x, const float* __restrict__ c, float* __restrict__ out,
                           int terms, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[i] = 0;
    for (int k = 0; k < terms; k++) out[i] = out[i] * x[i] + c[k];
}
