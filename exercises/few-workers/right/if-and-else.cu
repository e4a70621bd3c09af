// The sample is named three times, and each arm has a store.
__global__ void clip(const float* sound, float* out, float limit, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        if (sound[i] > limit) out[i] = limit;
        else if (sound[i] < -limit) out[i] = -limit;
        else out[i] = sound[i];
    }
}
