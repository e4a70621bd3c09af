// fails: tier-1. The store may change the point, so that is read in every round.
__global__ void polynomial(const float* x, const float* c, float* out, int terms, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int k = 0; k < terms; k++) out[i] = sum = sum * x[i] + c[k];
}
