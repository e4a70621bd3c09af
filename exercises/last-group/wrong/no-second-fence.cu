// fails: data-race. The last block may read the totals as they were before its ticket.
__device__ bool last_to_arrive(int* tickets, int* shared) {
    if (threadIdx.x == 0) {
        __threadfence();  // my result, and only then my ticket
        *shared = atomicAdd(tickets, 1) == gridDim.x - 1;
        if (*shared) atomicExch(tickets, 0);
    }
    __syncthreads();
    return *shared;
}
