#include "lab.h"

struct Clamp {
  int low, high;
  __host__ __device__ int operator()(int x) const { return x < low ? low : x > high ? high : x; }
};
enum class Mode : char { keep, negate };

template <class F>
__global__ void transform(int *v, F f, Mode mode, bool odd_only, double shift) {
  if (odd_only && threadIdx.x % 2 == 0) return;
  int y = f(v[threadIdx.x]) + (int)shift;
  v[threadIdx.x] = mode == Mode::negate ? -y : y;
}

int main() {
  int host[48], *v, factor = 7;
  fill(host, 48, 19, 100);
  cudaMalloc(&v, sizeof host);
  cudaMemcpy(v, host, sizeof host, cudaMemcpyHostToDevice);
  Clamp clamp{20, 70};
  transform<<<1, 48>>>(v, clamp, Mode::negate, true, 2.5);
  transform<<<1, 48>>>(v, [=] __device__(int x) { return factor * x; }, Mode::keep, false, 0);
  CHECK(cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost));
  printf("on the host too: %d\n", clamp(99));
  show("v", host, 48);
  cudaFree(v);
}
