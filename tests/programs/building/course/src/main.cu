#include <stdio.h>

#include "parts.h"

template <int Offset>
__global__ void fill(int *out) {
  out[threadIdx.x] = scaled(threadIdx.x) + factor + Offset;
}

static __device__ int own;
static __global__ void mark(int *out) { out[0] = own++; }

int main(int argc, char **) {
  int values[4], one = 1, three = 3, *on_device;
  cudaMalloc(&on_device, sizeof values);
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  cudaMemcpyToSymbol(own, &one, sizeof one);
  fill<BIAS><<<1, argc > 1 ? 5 : 4>>>(on_device);
  mark<<<1, 1>>>(on_device);
  mark_theirs(on_device);
  cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
  printf("%s %d %d %d %d\n", greeting(), values[0], values[1], values[2], total(values, 4));
  cudaFree(on_device);
}
