#include <curand_kernel.h>

#include <chrono>

#include "lab.h"

__global__ void seed(curandState *states) { curand_init(1234, threadIdx.x, 0, &states[threadIdx.x]); }
__global__ void throw_darts(curandState *states, unsigned *hits) {
  curandState state = states[threadIdx.x];
  for (int i = 0; i < 50; i++) {
    unsigned x = curand(&state) >> 17, y = curand(&state) >> 17;
    if (x * x + y * y < 1u << 30) atomicInc(hits, ~0u);
  }
  states[threadIdx.x] = state;
}

int main() {
  curandState *states;
  unsigned *d_hits, hits;
  cudaMalloc(&states, 32 * sizeof(curandState)), cudaMalloc(&d_hits, sizeof hits);
  cudaMemset(d_hits, 0, sizeof hits);
  seed<<<1, 32>>>(states);
  auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < 2; round++) throw_darts<<<1, 32>>>(states, d_hits);
  cudaDeviceSynchronize();
  std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  cudaMemcpy(&hits, d_hits, sizeof hits, cudaMemcpyDeviceToHost);
  printf("pi is about %.3f; time passed %d\n", hits / 800.0, seconds.count() > 0);
  cudaFree(states), cudaFree(d_hits);
}
