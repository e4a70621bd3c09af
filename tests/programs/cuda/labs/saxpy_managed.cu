#include <cmath>
#include <iostream>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 3000;
  float *x, *y;
  cudaMallocManaged(&x, n * sizeof(float));
  cudaMallocManaged(&y, n * sizeof(float));
  for (int i = 0; i < n; i++) x[i] = i, y[i] = 2;
  for (int round = 1; round <= 3; round++) {
    saxpy<<<4, 128>>>(n, 2, x, y);
    cudaDeviceSynchronize();
    std::cout << "round " << round << ": " << y[1] << ' ' << y[n - 1] << std::endl;
    y[1] = -y[1];
  }
  cudaFree(x);
  cudaFree(y);
}
