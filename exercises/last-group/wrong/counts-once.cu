// fails: mismatch. Its own counter is never put back, so the second launch has no last block.
__device__ int arrived;

__device__ bool last_to_arrive(int* tickets, int* shared) {
    if (threadIdx.x == 0) {
        __threadfence();
        *shared = atomicAdd(&arrived, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    return *shared;
}
