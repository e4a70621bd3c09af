#include <iostream>
#include <vector>

int main() {
  std::vector<float> matrix(64 * 64);
  float *in, *out;
  cudaMalloc(&in, 4 * matrix.size());
  cudaMalloc(&out, 4 * matrix.size());
  cudaMemcpy(in, matrix.data(), 4 * matrix.size(), cudaMemcpyHostToDevice);
  transpose<<<dim3(4, 4), dim3(16, 16)>>>(in, out, 64);
  cudaMemcpy(matrix.data(), out, 4 * matrix.size(), cudaMemcpyDeviceToHost);
  std::cout << matrix[1] << std::endl;
}
