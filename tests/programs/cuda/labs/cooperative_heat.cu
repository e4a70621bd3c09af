#include <cooperative_groups.h>

#include "lab.h"
namespace cg = cooperative_groups;

__global__ void diffuse(int *a, int *b, int steps) {
  cg::grid_group grid = cg::this_grid();
  int i = grid.thread_rank(), n = grid.size();
  for (int step = 0; step < steps; step++) {
    b[i] = (a[(i + n - 1) % n] + 2 * a[i] + a[(i + 1) % n]) / 4;
    grid.sync();
    int *old = a;
    a = b, b = old;
  }
}

int main() {
  int host[256], *a, *b, steps = 6, supported;
  CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  fill(host, 256, 16, 10000);
  cudaMalloc(&a, sizeof host), cudaMalloc(&b, sizeof host);
  cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
  void *arguments[] = {&a, &b, &steps};
  CHECK(cudaLaunchCooperativeKernel((void *)diffuse, dim3(4), dim3(64), arguments));
  CHECK(cudaMemcpy(host, a, sizeof host, cudaMemcpyDeviceToHost));
  show(supported ? "heat" : "unsupported", host, 256);
  cudaFree(a), cudaFree(b);
}
