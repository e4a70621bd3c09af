// fails: data-race. Two blocks can both take their tickets before either looks.
__device__ bool last_to_arrive(int* tickets, int* shared) {
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(tickets, 1);
        *shared = *(volatile int*)tickets == gridDim.x;
        __threadfence();
        if (*shared) atomicExch(tickets, 0);
    }
    __syncthreads();
    return *shared;
}
