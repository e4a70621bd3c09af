// The runner's own time is named in global memory in every round.
__global__ void places(const float* times, int* place) {
    __shared__ float race[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    race[threadIdx.x] = times[i];
    __syncthreads();
    int rank = 1;
    for (int k = 0; k < blockDim.x; k++)
        if (race[k] < times[i]) rank++;
    place[i] = rank;
}
