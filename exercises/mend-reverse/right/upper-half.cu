// The upper half swaps, through pointers. The middle element swaps with itself.
__global__ void reverse(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 2 || i >= n) return;
    float *mine = x + i, *theirs = x + (n - 1) - i, kept = *mine;
    *mine = *theirs;
    *theirs = kept;
}
