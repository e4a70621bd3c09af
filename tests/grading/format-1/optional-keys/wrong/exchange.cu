// fails: mismatch
__global__ void largest(const int* x, int* most, int* any_high, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (x[i] > 100) *any_high = 1;
    if (x[i] > atomicAdd(most, 0)) atomicExch(most, x[i]);
}
