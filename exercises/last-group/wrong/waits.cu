// fails: tier-1. One block waits for all the others.
__device__ bool last_to_arrive(int* tickets, int* shared) {
    bool last = blockIdx.x == gridDim.x - 1;
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(tickets, 1);
        if (last) {
            while (*(volatile int*)tickets < gridDim.x) {}
            __threadfence();
            atomicExch(tickets, 0);
        }
    }
    __syncthreads();
    return last;
}
