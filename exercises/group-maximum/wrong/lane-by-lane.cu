// fails: tier-1. The shuffles visit one lane after another.
__device__ float group_maximum(float value, float* scratch) {
    float most = value;
    for (int lane = 0; lane < 32; lane++) most = fmaxf(most, __shfl_sync(0xffffffff, value, lane));
    if (threadIdx.x % 32 == 0) scratch[threadIdx.x / 32] = most;
    __syncthreads();
    most = fmaxf(fmaxf(scratch[0], scratch[1]), fmaxf(scratch[2], scratch[3]));
    __syncthreads();
    return most;
}
