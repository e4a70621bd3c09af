// fails: tier-1. No lane idles, since each does both jobs and throws one away.
#define FIVE(step) step step step step step
#define FORTY(step) FIVE(step step step step step step step step)

__global__ void two_jobs(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float even = x[i], odd = even;
    FORTY(even = 0.99f * even + 0.01f; odd = odd - 0.02f * odd * odd;)
    out[i] = i % 2 == 0 ? even : odd;
}
