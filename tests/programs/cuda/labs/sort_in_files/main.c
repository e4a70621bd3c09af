#include <cuda_runtime_api.h>
#include <stdio.h>

void sort_on_device(unsigned *keys, int n);

int main(void) {
  unsigned keys[64], *d_keys;
  for (int i = 0; i < 64; i++) keys[i] = i * 2654435761u >> 24;
  cudaMalloc((void **)&d_keys, sizeof keys);
  cudaMemcpy(d_keys, keys, sizeof keys, cudaMemcpyHostToDevice);
  sort_on_device(d_keys, 64);
  cudaError_t error = cudaMemcpy(keys, d_keys, sizeof keys, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 64; i += 7) printf("%u ", keys[i]);
  puts(cudaGetErrorString(error));
  return cudaFree(d_keys);
}
