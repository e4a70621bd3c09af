// A function maps one half, and is called for each of a pair.
#include <cuda_fp16.h>

__device__ __half mapped(__half brightness, float gain) {
    float v = gain * __half2float(brightness);
    return __float2half(v / (v + 1.0f));
}

// launch: grid = ceil_div(n / 2, 128), block = 128
__global__ void tone(const __half2* in, __half2* out, float gain, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 2) out[i] = __halves2half2(mapped(in[i].x, gain), mapped(in[i].y, gain));
}
