// fails: tier-1. One block does every element.
__global__ void scan_step(const int* before, int* after, int n, int distance) {
    for (int i = threadIdx.x; i < n && blockIdx.x == 0; i += 128)
        after[i] = before[i] + (i >= distance ? before[i - distance] : 0);
}
