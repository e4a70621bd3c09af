#include "lab.h"

struct Row {
  const char *label;  // The host's own, which the kernel leaves alone.
  int length, *values;
};

__global__ void sums(const Row *rows, int **outputs, const char *unused) {
  int sum = 0;
  for (int i = 0; i < rows[threadIdx.x].length; i++) sum += rows[threadIdx.x].values[i];
  *outputs[threadIdx.x] = sum;
}

int main() {
  Row rows[3] = {{"short", 2}, {"middle", 9}, {"long", 30}}, *d_rows;
  int values[30], *outputs[3], **d_outputs;
  for (int r = 0; r < 3; r++) {
    fill(values, 30, r);
    cudaMalloc(&rows[r].values, rows[r].length * sizeof(int));
    cudaMemcpy(rows[r].values, values, rows[r].length * sizeof(int), cudaMemcpyHostToDevice);
    cudaMalloc(&outputs[r], sizeof(int));
  }
  cudaMalloc(&d_rows, sizeof rows), cudaMalloc(&d_outputs, 3 * sizeof(int *));
  cudaMemcpy(d_rows, rows, sizeof rows, cudaMemcpyHostToDevice);
  cudaMemcpy(d_outputs, outputs, sizeof(outputs), cudaMemcpyHostToDevice);
  sums<<<1, 3>>>(d_rows, d_outputs, "never read");
  for (int r = 0; r < 3; r++) {
    CHECK(cudaMemcpy(values, outputs[r], sizeof(int), cudaMemcpyDeviceToHost));
    printf("%s %d\n", rows[r].label, values[0]);
    cudaFree(rows[r].values), cudaFree(outputs[r]);
  }
  cudaFree(d_rows), cudaFree(d_outputs);
}
