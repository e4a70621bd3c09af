#include <cuda_fp16.h>

#include "lab.h"

__global__ void axpy(__half a, const __half2 *x, __half2 *y) {
  y[threadIdx.x] = __hfma2(__half2half2(a), x[threadIdx.x], y[threadIdx.x]);
}

int main() {
  __half host[128], *d;
  for (int i = 0; i < 128; i++) host[i] = __float2half(0.37f * i);
  cudaMalloc(&d, sizeof host);
  cudaMemcpy(d, host, sizeof host, cudaMemcpyHostToDevice);
  axpy<<<1, 32>>>(__float2half(1.1f), (__half2 *)d, (__half2 *)(d + 64));
  CHECK(cudaMemcpy(host, d, sizeof host, cudaMemcpyDeviceToHost));
  for (int i = 64; i < 128; i += 9) printf("%.4f ", __half2float(host[i]));
  puts("");
  cudaFree(d);
}
