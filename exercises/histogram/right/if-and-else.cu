// The last bin has an atomic of its own, and empty bins are added too.
__global__ void histogram(const int* delays, int* bins, int n) {
    __shared__ int ours[1000];
    int me = threadIdx.x;
    for (int bin = me; bin < 1000; bin += 128) ours[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int delay = delays[i];
        if (delay < 999) atomicAdd(&ours[delay], 1);
        else atomicAdd(&ours[999], 1);
    }
    __syncthreads();
    for (int bin = me; bin < 1000; bin += 128)
        atomicAdd(&bins[bin], ours[bin]);
}
