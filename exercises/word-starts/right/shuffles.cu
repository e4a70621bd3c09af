// Each warp scans by shuffles, and adds the totals of the warps before it.
__global__ void word_starts(const int* lengths, int* starts, int words) {
    __shared__ int totals[8];
    int me = threadIdx.x, first = blockIdx.x * words;
    int length = me < words ? lengths[first + me] : 0, total = length;
    for (int distance = 1; distance < 32; distance *= 2) {
        int other = __shfl_up_sync(0xffffffff, total, distance);
        if (me % 32 >= distance) total += other;
    }
    if (me % 32 == 31) totals[me / 32] = total;
    __syncthreads();
    for (int warp = 0; warp < me / 32; warp++) total += totals[warp];
    if (me < words) starts[first + me] = total - length;
}
