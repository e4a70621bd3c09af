// Its output is the same for any number of devices.
#include "lab.h"

__global__ void cube(int *v) { v[threadIdx.x] *= v[threadIdx.x] * v[threadIdx.x]; }

int main() {
  const int parts = 4, each = 50;
  int count, *host, *part[parts], *gathered;
  cudaStream_t stream[parts];
  CHECK(cudaGetDeviceCount(&count));
  CHECK(cudaHostAlloc(&host, parts * each * sizeof(int), cudaHostAllocPortable));
  CHECK(cudaMalloc(&gathered, parts * each * sizeof(int)));
  fill(host, parts * each, 17);
  for (int p = 0; p < parts; p++) {
    CHECK(cudaSetDevice(p % count));
    CHECK(cudaStreamCreate(&stream[p]));
    CHECK(cudaMalloc(&part[p], each * sizeof(int)));
    CHECK(cudaMemcpyAsync(part[p], host + p * each, each * sizeof(int), cudaMemcpyHostToDevice, stream[p]));
    cube<<<1, each, 0, stream[p]>>>(part[p]);
    CHECK(cudaMemcpyPeerAsync(gathered + p * each, 0, part[p], p % count, each * sizeof(int), stream[p]));
  }
  for (int p = 0; p < parts; p++) {
    CHECK(cudaStreamSynchronize(stream[p]));
    CHECK(cudaFree(part[p]));
  }
  CHECK(cudaSetDevice(0));
  CHECK(cudaMemcpy(host, gathered, parts * each * sizeof(int), cudaMemcpyDeviceToHost));
  show("cubes", host, parts * each);
  cudaFree(gathered), cudaFreeHost(host);
}
