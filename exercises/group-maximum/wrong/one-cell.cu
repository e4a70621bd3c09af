// fails: tier-1. Atomics on one cell take turns.
__device__ int in_order(int bits) { return bits < 0 ? bits ^ 0x7fffffff : bits; }

__device__ float group_maximum(float value, float* scratch) {
    __shared__ int most;
    if (threadIdx.x == 0) most = in_order(__float_as_int(value));
    __syncthreads();
    atomicMax(&most, in_order(__float_as_int(value)));
    __syncthreads();
    value = __int_as_float(in_order(most));
    __syncthreads();
    return value;
}
