// The parameter is a float4, and each field is named where it is needed.
__global__ void energy(const float4* bodies, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 0.5f * bodies[i].w * (bodies[i].x * bodies[i].x + bodies[i].y * bodies[i].y + bodies[i].z * bodies[i].z);
}
