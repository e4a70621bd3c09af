#include "lab.h"

__global__ void scale(const int *factors, int *v) {
  v[blockIdx.x * 256 + threadIdx.x] *= factors[blockIdx.x];
}

int main() {
  const int n = 2048;
  int *v, *factors, device;
  cudaGetDevice(&device);
  cudaMemLocation gpu = {cudaMemLocationTypeDevice, device}, cpu = {cudaMemLocationTypeHost, 0};
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  CHECK(cudaMallocManaged(&v, n * sizeof(int)));
  CHECK(cudaMallocManaged(&factors, 8 * sizeof(int)));
  fill(v, n, 12), fill(factors, 8, 13);
  CHECK(cudaMemAdvise(factors, 8 * sizeof(int), cudaMemAdviseSetReadMostly, gpu));
  CHECK(cudaStreamAttachMemAsync(stream, v));
  CHECK(cudaMemPrefetchAsync(v, n * sizeof(int), gpu, 0, stream));
  scale<<<8, 256, 0, stream>>>(factors, v);
  printf("both may read: %d\n", factors[3]);
  CHECK(cudaMemPrefetchAsync(v, n * sizeof(int), cpu, 0, stream));
  CHECK(cudaStreamSynchronize(stream));
  show("v", v, n);
  CHECK(cudaMemset(v, 0, 16));
  CHECK(cudaMemcpy(factors, v + 2, 16, cudaMemcpyDefault));
  cudaDeviceSynchronize();
  show("factors", factors, 8);
  cudaFree(v), cudaFree(factors);
}
