// Each input is named wherever it is needed.
// launch: grid = ceil_div(n / 4, 128), block = 128
__global__ void soften(const float4* in, float4* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n / 4) return;
    out[i] = make_float4((in[i].x + in[i].y + in[i].z + in[i].w + in[i + 1].x) / 5,
                         (in[i].y + in[i].z + in[i].w + in[i + 1].x + in[i + 1].y) / 5,
                         (in[i].z + in[i].w + in[i + 1].x + in[i + 1].y + in[i + 1].z) / 5,
                         (in[i].w + in[i + 1].x + in[i + 1].y + in[i + 1].z + in[i + 1].w) / 5);
}
