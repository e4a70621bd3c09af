// Two arrays take turns, each arm stores, and the length is read again at the end.
__global__ void word_starts(const int* lengths, int* starts, int words) {
    __shared__ int totals[2][256];
    int me = threadIdx.x, at = blockIdx.x * words + me, now = 0;
    if (me < words) totals[0][me] = lengths[at];
    else totals[0][me] = 0;
    __syncthreads();
    for (int d = 1; d < words; d *= 2) {
        if (me >= d) totals[1 - now][me] = totals[now][me] + totals[now][me - d];
        else totals[1 - now][me] = totals[now][me];
        now = 1 - now;
        __syncthreads();
    }
    if (me < words) starts[at] = totals[now][me] - lengths[at];
}
