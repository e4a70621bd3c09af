#include "lab.h"

__global__ void twice(float *a, int offset) { a[offset + blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main() {
  const int streams = 4, n = 4 * 384, each = n / streams, bytes = n * sizeof(float), part = bytes / streams;
  float *a, *d_a;
  cudaStream_t stream[streams];
  CHECK(cudaMallocHost((void **)&a, bytes));
  CHECK(cudaMalloc((void **)&d_a, bytes));
  fill(a, n, 10);
  for (int i = 0; i < streams; i++) CHECK(cudaStreamCreate(&stream[i]));
  for (int i = 0; i < streams; i++) {
    int offset = i * each;
    CHECK(cudaMemcpyAsync(&d_a[offset], &a[offset], part, cudaMemcpyHostToDevice, stream[i]));
    twice<<<each / 128, 128, 0, stream[i]>>>(d_a, offset);
    CHECK(cudaMemcpyAsync(&a[offset], &d_a[offset], part, cudaMemcpyDeviceToHost, stream[i]));
  }
  // Each part is read while the later ones, some on the same page, are still on their way.
  for (int i = 0; i < streams; i++) {
    CHECK(cudaStreamSynchronize(stream[i]));
    show("part", a + i * each, each);
    CHECK(cudaStreamDestroy(stream[i]));
  }
  cudaFree(d_a);
  cudaFreeHost(a);
}
