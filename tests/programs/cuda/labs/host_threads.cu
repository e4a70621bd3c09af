#include <thread>

#include "lab.h"

__global__ void multiples(int *v, int of) { v[threadIdx.x] = of * threadIdx.x; }

void work(int id, int *result, cudaError_t *error) {
  int *d;
  CHECK(cudaMalloc(&d, 40 * sizeof(int)));
  if (id == 1) cudaSetDevice(99);
  multiples<<<1, 40, 0, cudaStreamPerThread>>>(d, id + 2);
  CHECK(cudaMemcpyAsync(result, d, 40 * sizeof(int), cudaMemcpyDeviceToHost, cudaStreamPerThread));
  CHECK(cudaStreamSynchronize(cudaStreamPerThread));
  *error = cudaGetLastError();
  CHECK(cudaFree(d));
}

int main() {
  int results[3][40];
  cudaError_t errors[3];
  std::thread threads[3];
  for (int id = 0; id < 3; id++) threads[id] = std::thread(work, id, results[id], &errors[id]);
  for (int id = 0; id < 3; id++) {
    threads[id].join();
    show(cudaGetErrorName(errors[id]), results[id], 40);
  }
  CHECK(cudaGetLastError());
}
