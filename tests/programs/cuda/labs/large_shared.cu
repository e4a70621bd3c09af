#include "lab.h"

__global__ void reverse(int *v, int n) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = v[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) v[i] = staged[n - 1 - i];
}

int main() {
  static int host[16000];
  int *v, n = 16000;
  fill(host, n, 15, 1000);
  cudaMalloc(&v, sizeof host);
  cudaMemcpy(v, host, sizeof host, cudaMemcpyHostToDevice);
  reverse<<<1, 512, sizeof host>>>(v, n);
  if (cudaError_t error = cudaGetLastError()) {
    printf("first try: %s\n", cudaGetErrorName(error));
    CHECK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof host));
    void *arguments[] = {&v, &n};
    CHECK(cudaLaunchKernel((void *)reverse, 1, 512, arguments, sizeof host, 0));
  }
  CHECK(cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost));
  show("reversed", host, n);
  cudaFree(v);
}
