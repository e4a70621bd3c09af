// A function swaps through references.
__device__ void exchange(float& a, float& b) {
    float old = a;
    a = b;
    b = old;
}

__global__ void reverse(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (2 * i + 1 < n) exchange(x[i], x[n - 1 - i]);
}
