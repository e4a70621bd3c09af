// fails: tier-1. The second warp of each block does nothing.
__global__ void clip(const float* sound, float* out, float limit, int n) {
    if (threadIdx.x >= 32) return;
    int workers = gridDim.x * 32;
    for (int i = blockIdx.x * 32 + threadIdx.x; i < n; i += workers)
        out[i] = fminf(fmaxf(sound[i], -limit), limit);
}
