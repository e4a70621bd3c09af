// A struct of its own, aligned as a float4 is.
struct __align__(16) Body {
    float vx, vy, vz, mass;
};

__device__ float squared(float v) { return v * v; }

__global__ void energy(const float* bodies, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const Body& body = reinterpret_cast<const Body*>(bodies)[i];
    out[i] = body.mass * (squared(body.vx) + squared(body.vy) + squared(body.vz)) / 2;
}
