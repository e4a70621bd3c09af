__global__ void largest(const int* x, int* most, int* any_high, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (x[i] > 100 && !*any_high) *any_high = 1;
    // BEGIN SOLUTION
    if (i < n) atomicMax(most, x[i]);
    // END SOLUTION
}
