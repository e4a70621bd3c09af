#include "lab.h"

__global__ void expand(const int *edges, int *level, int now, int *changed, int n) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || atomicAdd(&level[v], 0) != now) return;
  for (int e = 0; e < 2; e++)
    if (atomicCAS(&level[edges[2 * v + e]], -1, now + 1) == -1) atomicOr(changed, 1);
}

int main() {
  const int n = 120;
  int edges[2 * n], level[n], *d_edges, *d_level, *d_changed, changed, now = 0;
  for (int v = 0; v < n; v++) edges[2 * v] = (v + 1) % n, edges[2 * v + 1] = (v + 7) % n;
  cudaMalloc(&d_edges, sizeof edges), cudaMalloc(&d_level, sizeof level), cudaMalloc(&d_changed, 4);
  cudaMemcpy(d_edges, edges, sizeof edges, cudaMemcpyHostToDevice);
  cudaMemset(d_level, 0xff, sizeof level);
  cudaMemset(d_level, 0, sizeof(int));
  do {
    changed = 0;
    cudaMemcpy(d_changed, &changed, 4, cudaMemcpyHostToDevice);
    expand<<<2, 64>>>(d_edges, d_level, now++, d_changed, n);
    cudaMemcpy(&changed, d_changed, 4, cudaMemcpyDeviceToHost);
  } while (changed);
  cudaMemcpy(level, d_level, sizeof level, cudaMemcpyDeviceToHost);
  printf("%d rounds\n", now);
  show("levels", level, n);
  cudaFree(d_edges), cudaFree(d_level), cudaFree(d_changed);
}
