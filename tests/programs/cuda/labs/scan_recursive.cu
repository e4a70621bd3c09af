#include "lab.h"
constexpr int B = 32;

__global__ void scan_blocks(int *v, int *totals, int n) {
  __shared__ int s[2][B];
  int t = threadIdx.x, i = blockIdx.x * B + t, side = 0;
  s[0][t] = i < n ? v[i] : 0;
  for (int d = 1; d < B; d *= 2, side ^= 1) {
    __syncthreads();
    s[side ^ 1][t] = s[side][t] + (t >= d ? s[side][t - d] : 0);
  }
  if (i < n) v[i] = s[side][t];
  if (totals != nullptr && t == B - 1) totals[blockIdx.x] = s[side][t];
}
__global__ void add_offsets(int *v, const int *totals, int n) {
  int i = (blockIdx.x + 1) * B + threadIdx.x;
  if (i < n) v[i] += totals[blockIdx.x];
}

void scan(int *v, int n) {
  int blocks = (n + B - 1) / B, *totals = nullptr;
  if (blocks > 1) cudaMalloc(&totals, sizeof(int) * blocks);
  scan_blocks<<<blocks, B>>>(v, totals, n);
  if (blocks > 1) {
    scan(totals, blocks);
    add_offsets<<<blocks - 1, B>>>(v, totals, n);
  }
  CHECK(cudaFree(totals));
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1, *host = (int *)calloc(n, sizeof(int)), *v;
  fill(host, n, 18);
  cudaMalloc(&v, sizeof(int) * n);
  cudaMemcpy(v, host, sizeof(int) * n, cudaMemcpyHostToDevice);
  scan(v, n);
  cudaMemcpy(host, v, sizeof(int) * n, cudaMemcpyDeviceToHost);
  show("scan", host, n);
  cudaFree(v), free(host);
}
