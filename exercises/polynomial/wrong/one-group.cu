// fails: tier-1. One block does every point.
__global__ void polynomial(const float* x, const float* c, float* out, int terms, int n) {
    for (int i = threadIdx.x; i < n && blockIdx.x == 0; i += 128) {
        float at = x[i], sum = 0;
        for (int k = 0; k < terms; k++) sum = sum * at + c[k];
        out[i] = sum;
    }
}
