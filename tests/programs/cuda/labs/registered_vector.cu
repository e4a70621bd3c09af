#include <numeric>
#include <vector>

#include "lab.h"

__global__ void negate(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = -v[i];
}

int main() {
  std::vector<int> v(5000);
  std::iota(v.begin(), v.end(), 1);
  size_t bytes = v.size() * sizeof(v[0]);
  int *d, *mapped;
  CHECK(cudaHostRegister(v.data(), bytes, cudaHostRegisterMapped));
  CHECK(cudaMalloc(&d, bytes));
  cudaMemcpyAsync(d, v.data(), bytes, cudaMemcpyHostToDevice);
  negate<<<20, 256>>>(d, v.size());
  cudaMemcpyAsync(v.data(), d, bytes, cudaMemcpyDeviceToHost);
  std::vector<int> meanwhile(100, 7);
  cudaStreamSynchronize(0);
  show("copied", v.data(), v.size());
  CHECK(cudaHostGetDevicePointer(&mapped, v.data(), 0));
  negate<<<1, 256>>>(mapped + 4900, 100);
  cudaDeviceSynchronize();
  CHECK(cudaHostUnregister(v.data()));
  show("mapped", v.data(), v.size());
  cudaFree(d);
}
