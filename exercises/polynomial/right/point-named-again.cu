// The point is named in every round, and the compiler reads it once.
__global__ void polynomial(const float* x, const float* c, float* out, int terms, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int k = 0; k < terms; k++) sum = sum * x[i] + c[k];
    out[i] = sum;
}
