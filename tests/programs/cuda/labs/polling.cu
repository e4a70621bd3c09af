#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "lab.h"

__global__ void increment(int *a, int by) { a[blockIdx.x * blockDim.x + threadIdx.x] += by; }

int main() {
  const int n = 2048;
  int *a, *d_a;
  cudaEvent_t done;
  cudaMallocHost(&a, n * sizeof(int));
  cudaMalloc(&d_a, n * sizeof(int));
  memset(a, 0, n * sizeof(int));
  cudaEventCreate(&done);
  CHECK(cudaProfilerStart());
  nvtxRangePushA("work");
  cudaMemcpyAsync(d_a, a, n * sizeof(int), cudaMemcpyHostToDevice);
  increment<<<n / 512, 512>>>(d_a, 26);
  cudaMemcpyAsync(a, d_a, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaEventRecord(done);
  while (cudaEventQuery(done) == cudaErrorNotReady) {
  }
  show("event", a, n);
  increment<<<n / 512, 512>>>(a, 1);
  while (cudaStreamQuery(0) != cudaSuccess) {
  }
  nvtxRangePop();
  CHECK(cudaProfilerStop());
  CHECK(cudaGetLastError());
  show("stream", a, n);
  cudaFreeHost(a), cudaFree(d_a);
}
