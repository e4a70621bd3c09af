// atomicInc puts the counter back by itself.
__device__ bool last_to_arrive(int* tickets, int* shared) {
    if (threadIdx.x == 0) {
        __threadfence();  // my result, and only then my ticket
        *shared = atomicInc((unsigned*)tickets, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();  // their tickets, and only then their results
    }
    __syncthreads();
    return *shared;
}
