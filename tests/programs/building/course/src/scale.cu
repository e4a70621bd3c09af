#include <parts.h>

__device__ int factor = 1;
__device__ int scaled(int x) { return factor * x; }

static __device__ int own;
static __global__ void mark(int *out) { out[1] = own++; }
void mark_theirs(int *out) {
  int two = 2;
  cudaMemcpyToSymbol(own, &two, sizeof two);
  mark<<<1, 1>>>(out);
}
