#include "lab.h"
#define TILE 16

__global__ void product(const float *A, const float *B, float *C, int rows, int inner, int cols) {
  __shared__ float a[TILE][TILE], b[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int t = 0; t < inner; t += TILE) {
    a[ty][tx] = row < rows && t + tx < inner ? A[row * inner + t + tx] : 0;
    b[ty][tx] = col < cols && t + ty < inner ? B[(t + ty) * cols + col] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += a[ty][k] * b[k][tx];
    __syncthreads();
  }
  if (row < rows && col < cols) C[row * cols + col] = sum;
}

int main() {
  const int M = 37, K = 29, N = 41;
  static float A[M][K], B[K][N], C[M][N];
  float *dA, *dB, *dC;
  fill(&A[0][0], M * K, 3);
  fill(&B[0][0], K * N, 4);
  cudaMalloc(&dA, sizeof A);
  cudaMalloc(&dB, sizeof B);
  cudaMalloc(&dC, sizeof C);
  cudaMemcpy(dA, A, sizeof A, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, B, sizeof B, cudaMemcpyHostToDevice);
  dim3 block(TILE, TILE), grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
  product<<<grid, block>>>(dA, dB, dC, M, K, N);
  cudaMemcpy(C, dC, sizeof C, cudaMemcpyDeviceToHost);
  show("C", &C[0][0], M * N);
  cudaFree(dA), cudaFree(dB), cudaFree(dC);
}
