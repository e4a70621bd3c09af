// The first half of the launch takes the even elements, and each job has a function.
__device__ float even_job(float v) {
    for (int k = 0; k < 40; k++) v = 0.99f * v + 0.01f;
    return v;
}

__device__ float odd_job(float v) {
    for (int k = 0; k < 40; k++) v -= 0.02f * v * v;
    return v;
}

__global__ void two_jobs(const float* x, float* out, int n) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, half = gridDim.x * blockDim.x / 2;
    int i = id < half ? 2 * id : 2 * (id - half) + 1;
    if (i < n) out[i] = id < half ? even_job(x[i]) : odd_job(x[i]);
}
