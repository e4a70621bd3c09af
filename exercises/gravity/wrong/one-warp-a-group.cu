// fails: tier-1. The second warp of each block does nothing.
__global__ void gravity(const float* x, const float* y, const float* mass,
                        float* ax, float* ay, int first, int count, int n) {
    __shared__ float xs[384], ys[384], masses[384];
    for (int j = threadIdx.x; j < n; j += 64) xs[j] = x[j], ys[j] = y[j], masses[j] = mass[j];
    __syncthreads();
    for (int own = threadIdx.x; own < 64 && threadIdx.x < 32; own += 32) {
        int k = blockIdx.x * 64 + own;
        if (k >= count) return;
        float my_x = xs[first + k], my_y = ys[first + k], sum_x = 0, sum_y = 0;
        for (int j = 0; j < n; j++) {
            float dx = xs[j] - my_x, dy = ys[j] - my_y, inverse = rsqrtf(dx * dx + dy * dy + 0.01f);
            sum_x += masses[j] * inverse * inverse * inverse * dx;
            sum_y += masses[j] * inverse * inverse * inverse * dy;
        }
        ax[k] = sum_x, ay[k] = sum_y;
    }
}
