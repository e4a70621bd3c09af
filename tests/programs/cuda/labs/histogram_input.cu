#include <stdio.h>
#include <string.h>

__global__ void count(const unsigned char *text, int n, unsigned *bins) {
  __shared__ unsigned own[26];
  if (threadIdx.x < 26) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    if (text[i] >= 'a' && text[i] <= 'z') atomicAdd(&own[text[i] - 'a'], 1);
  __syncthreads();
  if (threadIdx.x < 26) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int main() {
  char text[1024];
  int n = fread(text, 1, sizeof text, stdin);
  unsigned char *d_text;
  unsigned *d_bins, bins[26];
  cudaMalloc(&d_text, n);
  cudaMalloc(&d_bins, 26 * 4);
  cudaMemcpy(d_text, text, n, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, 26 * 4);
  count<<<2, 32>>>(d_text, n, d_bins);
  cudaMemcpy(bins, d_bins, 26 * 4, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 26; i++) printf("%c%u ", 'a' + i, bins[i]);
  puts("");
  cudaFree(d_text);
  cudaFree(d_bins);
}
