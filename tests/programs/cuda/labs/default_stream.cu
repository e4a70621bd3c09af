#include "lab.h"

__global__ void step(int *x, int digit) { x[threadIdx.x] = x[threadIdx.x] * 10 + digit; }

int main() {
  int *x, host[8];
  cudaStream_t a, b;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaMalloc(&x, sizeof host);
  // Nothing orders these but the default stream between them.
  cudaMemset(x, 0, sizeof host);
  step<<<1, 8, 0, a>>>(x, 1);
  step<<<1, 8>>>(x, 2);
  step<<<1, 8, 0, b>>>(x, 3);
  step<<<1, 8, 0, cudaStreamLegacy>>>(x, 4);
  step<<<1, 8, 0, cudaStreamPerThread>>>(x, 5);
  cudaEvent_t fence;
  cudaEventCreate(&fence);
  cudaEventRecord(fence, 0);
  step<<<1, 8, 0, a>>>(x, 6);
  cudaStreamDestroy(a);
  CHECK(cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost));
  printf("%d\n", host[7]);
  cudaFree(x);
}
