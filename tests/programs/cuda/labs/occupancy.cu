#include <initializer_list>

#include "lab.h"

__global__ void light(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = i * i;
}
__global__ void __launch_bounds__(256) tiled(int *v) {
  __shared__ int tile[5000];
  for (int i = threadIdx.x; i < 5000; i += blockDim.x) tile[i] = v[i % 100];
  __syncthreads();
  v[100 + threadIdx.x] = tile[4999 - threadIdx.x];
}

int main() {
  int blocks, grid, size, *v, host[1500];
  for (int threads : {32, 96, 256, 1024})
    for (size_t shared : {0, 30000}) {
      CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, light, threads, shared));
      printf("%d threads, %zu bytes: %d blocks\n", threads, shared, blocks);
    }
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, tiled));
  printf("shared %zu, threads %d, dynamic %d\n", attributes.sharedSizeBytes, attributes.maxThreadsPerBlock,
         attributes.maxDynamicSharedSizeBytes);
  CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &size, tiled));
  printf("tiled: %d blocks of %d\n", grid, size);
  CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &size, light, 0, 700));
  printf("light, at most 700: %d blocks of %d\n", grid, size);
  CHECK(cudaFuncSetCacheConfig(light, cudaFuncCachePreferL1));
  cudaMalloc(&v, sizeof host);
  light<<<(1500 + size - 1) / size, size>>>(v, 1500);
  tiled<<<1, 256>>>(v);
  CHECK(cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost));
  show("v", host, 1500);
  cudaFree(v);
}
