// fails: tier-1. nvcc loses sight of the alignment where a loop's counter picks the member.
struct __align__(16) Body {
    float velocity[3], mass;
};

__global__ void energy(const Body* bodies, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float square = 0;
    for (int k = 0; k < 3; k++) square += bodies[i].velocity[k] * bodies[i].velocity[k];
    out[i] = 0.5f * bodies[i].mass * square;
}
