// Each block takes a quarter of the delays, and names each wherever it needs it.
__global__ void histogram(const int* delays, int* bins, int n) {
    __shared__ int ours[1024];
    for (int k = 0; k < 8; k++) ours[128 * k + threadIdx.x] = 0;
    __syncthreads();
    int share = (n + 511) / 512 * 128, end = min(n, (int)(blockIdx.x + 1) * share);
    for (int i = blockIdx.x * share + threadIdx.x; i < end; i += 128) {
        if (delays[i] >= 999) atomicAdd(ours + 999, 1);
        else atomicAdd(ours + delays[i], 1);
    }
    __syncthreads();
    for (int k = 0; k < 8; k++) {
        int bin = 128 * k + threadIdx.x;
        if (bin < 1000 && ours[bin] != 0) atomicAdd(bins + bin, ours[bin]);
    }
}
