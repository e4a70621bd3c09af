// fails: tier-1. One thread compares them all, four to a load.
__device__ float group_maximum(float value, float* scratch) {
    __shared__ float4 fours[32];
    ((float*)fours)[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int k = 0; k < 32; k++) {
            float4 four = fours[k];
            value = fmaxf(fmaxf(fmaxf(four.x, four.y), fmaxf(four.z, four.w)), value);
        }
        scratch[0] = value;
    }
    __syncthreads();
    return scratch[0];
}
