// It takes a power, and goes through each tile backwards.
__global__ void gravity(const float* x, const float* y, const float* mass,
                        float* ax, float* ay, int first, int count, int n) {
    __shared__ float xs[64], ys[64], masses[64];
    int k = blockIdx.x * blockDim.x + threadIdx.x, own = threadIdx.x;
    int me = first + min(k, count - 1);
    float my_x = x[me], my_y = y[me], sum_x = 0, sum_y = 0;
    for (int start = 0; start < n; start += 64) {
        if (start + own < n) {
            xs[own] = x[start + own];
            ys[own] = y[start + own];
            masses[own] = mass[start + own];
        }
        __syncthreads();
        for (int j = min(64, n - start) - 1; j >= 0; j--) {
            float dx = xs[j] - my_x, dy = ys[j] - my_y;
            float pull = __fdividef(masses[j], __powf(fmaf(dx, dx, fmaf(dy, dy, 0.01f)), 1.5f));
            sum_x += pull * dx;
            sum_y += pull * dy;
        }
        __syncthreads();
    }
    if (k < count) {
        ax[k] = sum_x;
        ay[k] = sum_y;
    }
}
