// fails: tier-1. A store under an `if` stays in its loop, so each warp writes its places up to 64 times.
__global__ void places(const float* times, int* place) {
    __shared__ float race[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    race[threadIdx.x] = times[i];
    __syncthreads();
    place[i] = 1;
    for (int k = 0; k < 64; k++)
        if (race[k] < race[threadIdx.x]) place[i]++;
}
