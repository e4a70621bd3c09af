// The formula as the task gives it, with each element named wherever it is needed.
__global__ void gravity(const float* x, const float* y, const float* mass,
                        float* ax, float* ay, int first, int count, int n) {
    __shared__ float sx[64], sy[64], sm[64];
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    float sum_x = 0, sum_y = 0;
    for (int start = 0; start < n; start += blockDim.x) {
        __syncthreads();
        if (start + threadIdx.x < n) {
            sx[threadIdx.x] = x[start + threadIdx.x];
            sy[threadIdx.x] = y[start + threadIdx.x];
            sm[threadIdx.x] = mass[start + threadIdx.x];
        }
        __syncthreads();
        if (k < count) {
            for (int j = 0; j < 64 && start + j < n; j++) {
                float dx = sx[j] - x[first + k], dy = sy[j] - y[first + k];
                float r = sqrtf(dx * dx + dy * dy + 0.01f);
                sum_x += sm[j] * dx / (r * r * r);
                sum_y += sm[j] * dy / (r * r * r);
            }
        }
    }
    if (k < count) {
        ax[k] = sum_x;
        ay[k] = sum_y;
    }
}
