// Each warp finds its own, and everyone compares the four.
__device__ float group_maximum(float value, float* scratch) {
    for (int mask = 1; mask < 32; mask *= 2) {
        float other = __shfl_xor_sync(0xffffffff, value, mask);
        value = other > value ? other : value;
    }
    if (threadIdx.x % 32 == 0) scratch[threadIdx.x / 32] = value;
    __syncthreads();
    for (int warp = 0; warp < 4; warp++)
        if (scratch[warp] > value) value = scratch[warp];
    __syncthreads();
    return value;
}
