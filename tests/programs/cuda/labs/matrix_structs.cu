#include "lab.h"

typedef struct {
  int width, height;
  float *elements;
} Matrix;

__global__ void transpose(const Matrix in, Matrix out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < in.width && y < in.height) out.elements[x * out.width + y] = in.elements[y * in.width + x];
}

static Matrix on_device(int width, int height) {
  Matrix m = {width, height, nullptr};
  CHECK(cudaMalloc(&m.elements, width * height * sizeof(float)));
  return m;
}

int main() {
  float values[20 * 12];
  fill(values, 240, 5, 100);
  Matrix in = on_device(20, 12), out = on_device(12, 20);
  cudaMemcpy(in.elements, values, sizeof(values), cudaMemcpyDefault);
  transpose<<<dim3(3, 2), dim3(8, 8)>>>(in, out);
  cudaMemcpy(values, out.elements, sizeof(values), cudaMemcpyDefault);
  show("transposed", values, 240);
  cudaFree(in.elements);
  cudaFree(out.elements);
}
