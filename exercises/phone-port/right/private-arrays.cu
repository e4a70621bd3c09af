// Two loads fill a private array, and loops make the four means.
// launch: grid = ceil_div(n, 256), block = 64
__global__ void soften(const float* in, float* out, int n) {
    int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (first >= n) return;
    float4 a = *(const float4*)(in + first), b = *(const float4*)(in + first + 4);
    float near[8] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}, sums[4] = {};
    for (int j = 0; j < 4; j++)
        for (int k = 0; k < 5; k++) sums[j] += near[j + k];
    *(float4*)(out + first) = make_float4(0.2f * sums[0], 0.2f * sums[1], 0.2f * sums[2], 0.2f * sums[3]);
}
