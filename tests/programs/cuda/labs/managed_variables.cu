#include <stdio.h>

__managed__ int scale = 3;
__device__ __managed__ int squares[40];
__managed__ float total;

__global__ void square() { squares[threadIdx.x] = scale * threadIdx.x * threadIdx.x; }
__global__ void gather(const int *values, float *sum) { atomicAdd(sum, (float)values[threadIdx.x]); }

int main() {
  printf("scale starts at %d\n", scale);
  for (int round = 0; round < 2; round++, scale += 2) {
    total = 0;
    square<<<1, 40>>>();
    gather<<<1, 40>>>(squares, &total);
    cudaDeviceSynchronize();
    printf("%d %d %.0f\n", squares[1], squares[39], total);
  }
}
