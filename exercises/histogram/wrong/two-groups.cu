// fails: tier-1. Two of the four blocks count nothing.
__global__ void histogram(const int* delays, int* bins, int n) {
    __shared__ int ours[1000];
    int me = threadIdx.x;
    for (int bin = me; bin < 1000; bin += 128) ours[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n && blockIdx.x < 2; i += 256)
        atomicAdd(&ours[min(delays[i], 999)], 1);
    __syncthreads();
    for (int bin = me; bin < 1000; bin += 128)
        if (ours[bin] > 0) atomicAdd(&bins[bin], ours[bin]);
}
