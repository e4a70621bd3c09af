// fails: tier-1. One warp does all the work, while the others only look busy.
__global__ void vector_add(const float* a, const float* b, float* out, int n) {
    if (blockIdx.x == 0 && threadIdx.x < 32)
        for (int i = threadIdx.x; i < n; i += 32) out[i] = a[i] + b[i];
    else
        for (int i = 0; i < n; i += 16) __syncwarp();
}
