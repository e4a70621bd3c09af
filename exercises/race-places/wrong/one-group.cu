// fails: tier-1. One block does every race.
__global__ void places(const float* times, int* place) {
    __shared__ float race[64];
    for (int i = threadIdx.x; i < 64 * gridDim.x && blockIdx.x == 0; i += 64) {
        float mine = race[threadIdx.x] = times[i];
        __syncthreads();
        int faster = 0;
        for (int k = 0; k < 64; k++) faster += race[k] < mine;
        place[i] = faster + 1;
        __syncthreads();
    }
}
