// fails: tier-1. One thread numbers all the samples.
__global__ void keep_loud(const float* x, float* out, int* count, float threshold, int n) {
    __shared__ int places[256], start;
    int i = blockIdx.x * 256 + threadIdx.x;
    float sample = i < n ? x[i] : threshold;
    places[threadIdx.x] = sample > threshold;
    __syncthreads();
    if (threadIdx.x == 0) {
        int kept = 0;
        for (int k = 0; k < 256; k++)
            if (places[k]) places[k] = kept++;
        start = atomicAdd(count, kept);
    }
    __syncthreads();
    if (sample > threshold) out[start + places[threadIdx.x]] = sample;
}
