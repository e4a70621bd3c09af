// fails: tier-1. The warps agree, but the compiler works out both arms of so short an `if`.
__global__ void two_jobs(const float* x, float* out, int n) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int i = id / 64 * 64 + id % 32 * 2 + id % 64 / 32;
    if (i >= n) return;
    float v = x[i];
    for (int k = 0; k < 40; k++) {
        if (i % 2 == 0) v = 0.99f * v + 0.01f;
        else v = v - 0.02f * v * v;
    }
    out[i] = v;
}
