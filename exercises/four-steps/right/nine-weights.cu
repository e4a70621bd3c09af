// The four steps are folded into one, and the halo has loads of its own.
__global__ void four_steps(const float* before, float* after, int n) {
    __shared__ float cells[136];
    const float weights[9] = {1, 8, 28, 56, 70, 56, 28, 8, 1};
    int me = threadIdx.x, i = blockIdx.x * 128 + me;
    cells[me + 4] = before[i];
    if (me < 4) {
        cells[me] = before[(i - 4 + n) % n];
        cells[me + 132] = before[(i + 128) % n];
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 9; k++) sum += weights[k] * cells[me + k];
    after[i] = sum / 256;
}
