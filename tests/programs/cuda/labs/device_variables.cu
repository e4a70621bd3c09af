#include "lab.h"

__device__ int counter = 100;
__device__ int table[64];
__device__ int *target;
namespace tally {
__device__ unsigned long long total;
}

__global__ void work() {
  table[threadIdx.x] += threadIdx.x;
  atomicAdd(&counter, 1);
  target[threadIdx.x] = 2 * table[threadIdx.x];
}
__global__ void sum(const int *values) { atomicAdd(&tally::total, (unsigned long long)values[threadIdx.x]); }

int main() {
  int *buffer, *address, host[64];
  size_t size;
  unsigned long long total;
  CHECK(cudaMalloc(&buffer, sizeof host));
  CHECK(cudaMemcpyToSymbol(target, &buffer, sizeof buffer));
  CHECK(cudaGetSymbolAddress((void **)&address, table));
  CHECK(cudaGetSymbolSize(&size, table));
  CHECK(cudaMemset(address, 1, size));
  work<<<1, 64>>>();
  sum<<<1, 32>>>(address + 32);
  CHECK(cudaMemcpyFromSymbol(host, counter, sizeof(int)));
  CHECK(cudaMemcpyFromSymbol(&total, tally::total, sizeof total));
  printf("size %zu counter %d total %llu\n", size, host[0], total);
  CHECK(cudaMemcpy(host, address, size, cudaMemcpyDeviceToHost));
  show("table", host, 64);
  CHECK(cudaMemcpy(host, buffer, size, cudaMemcpyDeviceToHost));
  show("buffer", host, 64);
  cudaFree(buffer);
}
