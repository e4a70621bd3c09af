// fails: tier-1. One block does every body.
__global__ void energy(const float4* bodies, float* out, int n) {
    for (int i = threadIdx.x; i < n && blockIdx.x == 0; i += 128) {
        float4 body = bodies[i];
        out[i] = 0.5f * body.w * (body.x * body.x + body.y * body.y + body.z * body.z);
    }
}
