// fails: tier-1. One warp goes through the whole page.
__global__ void word_starts(const int* lengths, int* starts, int words) {
    if (threadIdx.x >= 32) return;
    int lane = threadIdx.x, first = blockIdx.x * words, before = 0;
    for (int word = lane; word - lane < words; word += 32) {
        int length = word < words ? lengths[first + word] : 0, total = length;
        for (int distance = 1; distance < 32; distance *= 2) {
            int other = __shfl_up_sync(0xffffffff, total, distance);
            if (lane >= distance) total += other;
        }
        if (word < words) starts[first + word] = before + total - length;
        before += __shfl_sync(0xffffffff, total, 31);
    }
}
