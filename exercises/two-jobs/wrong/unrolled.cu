// fails: tier-1. Without loops there are fewer instructions, but half of the lanes still idle.
#define FIVE(step) step step step step step
#define FORTY(step) FIVE(step step step step step step step step)

__global__ void two_jobs(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = x[i];
    if (i % 2 == 0) {
        FORTY(v = 0.99f * v + 0.01f;)
    } else {
        FORTY(v = v - 0.02f * v * v;)
    }
    out[i] = v;
}
