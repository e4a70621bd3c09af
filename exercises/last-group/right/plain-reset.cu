// Every other block has taken its ticket, so a plain store will do.
__device__ bool last_to_arrive(int* tickets, int* shared) {
    if (threadIdx.x == 0) {
        __threadfence();  // my result, and only then my ticket
        *shared = atomicAdd(tickets, 1) == gridDim.x - 1;
        __threadfence();  // their tickets, and only then their results
        if (*shared) *tickets = 0;
    }
    __syncthreads();
    return *shared;
}
