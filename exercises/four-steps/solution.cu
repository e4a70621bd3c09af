__global__ void four_steps(const float* before, float* after, int n) {
    int me = threadIdx.x, first = blockIdx.x * 128;
    // BEGIN SOLUTION
    __shared__ float cells[136], spare[136];
    float *from = cells, *to = spare;
    for (int i = me; i < 136; i += 128) from[i] = before[(first + i - 4 + n) % n];
    for (int step = 1; step <= 4; step++) {
        __syncthreads();
        for (int i = step + me; i < 136 - step; i += 128)
            to[i] = 0.25f * from[i - 1] + 0.5f * from[i] + 0.25f * from[i + 1];
        float* old = from;
        from = to;
        to = old;
    }
    after[first + me] = from[me + 4];  // this thread wrote it in the last step
    // END SOLUTION
}
