// Each end has an arm of its own.
__global__ void smooth(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (n == 1) out[0] = x[0];
    else if (i == 0) out[i] = (x[0] + x[0] + x[1]) / 3;
    else if (i == n - 1) out[i] = (x[i - 1] + x[i] + x[i]) / 3;
    else out[i] = (x[i - 1] + x[i] + x[i + 1]) / 3;
}
