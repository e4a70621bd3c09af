#include "lab.h"

__constant__ float mask[5];
__constant__ int radius = 2;

__global__ void convolve(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = -radius; k <= radius; k++)
    if (i + k >= 0 && i + k < n) sum += in[i + k] * mask[k + radius];
  out[i] = sum;
}

int main() {
  const int n = 300;
  float h[n], weights[] = {1, 2, 3, 2, 1}, middle = -7, *in, *out;
  fill(h, n, 7);
  cudaMalloc(&in, sizeof h), cudaMalloc(&out, sizeof h);
  cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
  CHECK(cudaMemcpyToSymbol(mask, weights, sizeof weights));
  convolve<<<3, 128>>>(in, out, n);
  CHECK(cudaMemcpyToSymbol(mask, &middle, sizeof(float), 2 * sizeof(float)));
  convolve<<<3, 128>>>(out, in, n);
  cudaMemcpy(h, in, sizeof h, cudaMemcpyDeviceToHost);
  CHECK(cudaMemcpyFromSymbol(weights, mask, sizeof weights));
  show("twice", h, n);
  show("mask", weights, 5);
  cudaFree(in), cudaFree(out);
}
