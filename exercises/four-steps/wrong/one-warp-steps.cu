// fails: tier-1. One warp makes every step for its block.
__global__ void four_steps(const float* before, float* after, int n) {
    int me = threadIdx.x, first = blockIdx.x * 128;
    __shared__ float cells[2][136];
    for (int i = me; i < 136; i += 128) cells[0][i] = before[(first + i - 4 + n) % n];
    for (int step = 1; step <= 4; step++) {
        __syncthreads();
        int from = (step - 1) % 2;
        for (int i = step + me; i < 136 - step && me < 32; i += 32)
            cells[1 - from][i] = 0.25f * cells[from][i - 1] + 0.5f * cells[from][i] + 0.25f * cells[from][i + 1];
    }
    __syncthreads();
    after[first + me] = cells[0][me + 4];
}
