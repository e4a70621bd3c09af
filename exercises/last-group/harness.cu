__device__ bool last_to_arrive(int* tickets, int* shared);

__global__ void shares(const int* votes, int* partial, int* tickets, float* out) {
    __shared__ int shared;
    int me = threadIdx.x, district = blockIdx.x, districts = gridDim.x;
    if (me == 0) {
        int sum = 0;
        for (int i = 0; i < 64; i++) sum += votes[district * 64 + i];
        partial[district] = sum;
    }
    if (last_to_arrive(tickets, &shared) && me < districts) {
        int total = 0;
        for (int i = 0; i < districts; i++) total += partial[i];
        out[me] += (float)partial[me] / total;  // from 0, so a second last block would double it
    }
}
