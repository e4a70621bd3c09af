// Each arm has its own load and store.
__global__ void scan_step(const int* before, int* after, int n, int distance) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        if (i - distance >= 0) after[i] = before[i - distance] + before[i];
        else after[i] = before[i];
    }
}
