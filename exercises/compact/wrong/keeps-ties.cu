// fails: out-of-bounds. A sample that equals the threshold is not greater.
__global__ void keep_loud(const float* x, float* out, int* count, float threshold, int n) {
    __shared__ int kept, start;
    int i = blockIdx.x * blockDim.x + threadIdx.x, place = -1;
    if (threadIdx.x == 0) kept = 0;
    __syncthreads();
    float sample = i < n ? x[i] : 0;
    if (i < n && sample >= threshold) place = atomicAdd(&kept, 1);
    __syncthreads();
    if (threadIdx.x == 0) start = atomicAdd(count, kept);
    __syncthreads();
    if (place >= 0) out[start + place] = sample;
}
