#include "lab.h"

__global__ void dot(const float *a, const float *b, float *result, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 32) sum += a[i] * b[i];
  for (int lanes = 16; lanes; lanes /= 2) sum += __shfl_down_sync(0xffffffff, sum, lanes);
  if (threadIdx.x == 0) *result = sum;
}

int main() {
  const int n = 500;
  float *a, *result, *d_a, *d_result;
  CHECK(cudaSetDeviceFlags(cudaDeviceMapHost));
  CHECK(cudaHostAlloc((void **)&a, 2 * n * sizeof(float), cudaHostAllocMapped | cudaHostAllocWriteCombined));
  CHECK(cudaHostAlloc((void **)&result, sizeof(float), cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&d_a, a, 0));
  CHECK(cudaHostGetDevicePointer(&d_result, result, 0));
  for (int seed = 1; seed < 3; seed++) {
    fill(a, 2 * n, seed);
    dot<<<1, 32>>>(d_a, d_a + n, d_result, n);
    CHECK(cudaDeviceSynchronize());
    printf("%.0f, same address %d\n", *result, a == d_a);
  }
  cudaFreeHost(a), cudaFreeHost(result);
}
