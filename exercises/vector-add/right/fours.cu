// A thread takes four elements in one access.
__global__ void vector_add(const float* a, const float* b, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, rest = n / 4 * 4 + i;
    if (i < n / 4) {
        float4 p = ((const float4*)a)[i], q = ((const float4*)b)[i];
        ((float4*)out)[i] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);
    }
    if (rest < n) out[rest] = a[rest] + b[rest];
}
