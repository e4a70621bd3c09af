#include <stdint.h>

#include "lab.h"

__global__ void ramp(short *v, short step) { v[threadIdx.x] = step * threadIdx.x; }
__global__ void add(const short *v, long long *total) { total[threadIdx.x] += v[threadIdx.x]; }

int main() {
  cudaStream_t stream;
  cudaMemPool_t pool;
  uint64_t keep = UINT64_MAX;
  long long *total, host[64];
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  CHECK(cudaMallocAsync(&total, sizeof host, stream));
  CHECK(cudaMemsetAsync(total, 0, sizeof host, stream));
  for (short step = -2; step < 5; step++) {
    short *scratch;
    CHECK(cudaMallocAsync(&scratch, 64 * sizeof(short), stream));
    ramp<<<1, 64, 0, stream>>>(scratch, step);
    add<<<1, 64, 0, stream>>>(scratch, total);
    CHECK(cudaFreeAsync(scratch, stream));
  }
  CHECK(cudaMemcpyAsync(host, total, sizeof host, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaFreeAsync(total, stream));
  CHECK(cudaStreamSynchronize(stream));
  show("total", host, 64);
}
