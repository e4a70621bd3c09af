#include "lab.h"

__global__ void churn(unsigned *x, int rounds) {
  unsigned v = threadIdx.x;
  for (int i = 0; i < rounds; i++) v = v * v + 12345u;
  x[threadIdx.x] = v;
}

struct Timer {
  cudaEvent_t start, stop;
  Timer() { cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventRecord(start); }
  ~Timer() { cudaEventDestroy(start), cudaEventDestroy(stop); }
  float milliseconds() {
    float ms;
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    CHECK(cudaEventElapsedTime(&ms, start, stop));
    return ms;
  }
};

int main() {
  unsigned *x, last;
  float ms[3];
  cudaMalloc(&x, 32 * sizeof *x);
  for (int i = 0; i < 3; i++) {
    Timer timer;
    churn<<<1, 32>>>(x, i == 2 ? 100000 : 10);
    ms[i] = timer.milliseconds();
  }
  cudaMemcpy(&last, x + 31, 4, cudaMemcpyDeviceToHost);
  printf("%u; positive %d, longer %d, under 5 ms %d\n", last, ms[1] > 0, ms[2] > 3 * ms[1], ms[2] < 5);
  Timer host;
  for (volatile int i = 0; i < 3000000;) i = i + 1;
  printf("the host's work shows: %d\n", host.milliseconds() > 0.2f);
  cudaFree(x);
}
