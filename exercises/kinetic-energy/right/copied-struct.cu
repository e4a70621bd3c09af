// The whole body is loaded before the loop picks its members.
struct __align__(16) Body {
    float velocity[3], mass;
};

__global__ void energy(const Body* bodies, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Body body = bodies[i];
    float square = 0;
    for (int k = 0; k < 3; k++) square += body.velocity[k] * body.velocity[k];
    out[i] = 0.5f * body.mass * square;
}
