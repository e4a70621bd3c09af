// fails: tier-1. One block does every sample.
__global__ void clip(const float* sound, float* out, float limit, int n) {
    if (blockIdx.x > 0) return;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = fminf(fmaxf(sound[i], -limit), limit);
}
