// fails: tier-1. One warp of each block does all its loads.
__global__ void partial_sums(const float* x, float* out, int n) {
    extern __shared__ float sums[];
    int me = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * 32 + me; i < n && me < 32; i += gridDim.x * 32) sum += x[i];
    sums[me] = sum;
    for (int step = 128; step > 0; step /= 2) {
        __syncthreads();
        if (me < step) sums[me] += sums[me + step];
    }
    if (me == 0) out[blockIdx.x] = sums[0];
}
