// A function makes a step, and is called four times.
__device__ void step(const float* from, float* to) {
    for (int i = threadIdx.x + 1; i <= 134; i += blockDim.x) {
        to[i] = 0.5f * from[i];
        to[i] += 0.25f * (from[i - 1] + from[i + 1]);
    }
    __syncthreads();
}

__global__ void four_steps(const float* before, float* after, int n) {
    __shared__ float a[136], b[136];
    int i = blockIdx.x * blockDim.x + threadIdx.x, me = threadIdx.x;
    a[me + 4] = before[i];
    if (me < 4) a[me] = i < 4 ? before[n + i - 4] : before[i - 4];
    if (me >= 124) a[me + 8] = i + 4 >= n ? before[i + 4 - n] : before[i + 4];
    if (me == 0) b[0] = b[135] = 0;
    __syncthreads();
    step(a, b);
    step(b, a);
    step(a, b);
    step(b, a);
    after[i] = a[me + 4];
}
