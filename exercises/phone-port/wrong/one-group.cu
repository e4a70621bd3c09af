// fails: tier-2. One block does everything.
// launch: grid = 1, block = 64
__global__ void soften(const float* in, float* out, int n) {
    for (int i = threadIdx.x; i < n / 4; i += 64) {
        float4 a = ((const float4*)in)[i], b = ((const float4*)in)[i + 1];
        float4 mean;
        mean.x = 0.2f * (a.x + a.y + a.z + a.w + b.x);
        mean.y = 0.2f * (a.y + a.z + a.w + b.x + b.y);
        mean.z = 0.2f * (a.z + a.w + b.x + b.y + b.z);
        mean.w = 0.2f * (a.w + b.x + b.y + b.z + b.w);
        ((float4*)out)[i] = mean;
    }
}
