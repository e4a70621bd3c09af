// Each arm stores, and the barrier that guards scratch comes first.
__device__ float group_maximum(float value, float* scratch) {
    unsigned t = threadIdx.x;
    __syncthreads();
    scratch[t] = value;
    __syncthreads();
    unsigned half = blockDim.x / 2;
    while (half >= 1) {
        if (t < half) {
            if (scratch[t] > scratch[t + half]) scratch[t] = scratch[t];
            else scratch[t] = scratch[t + half];
        }
        __syncthreads();
        half >>= 1;
    }
    return scratch[0];
}
