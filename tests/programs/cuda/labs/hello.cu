#include <stdio.h>

__global__ void hello(int round) {
  if (threadIdx.x == 2)
    printf("round %d: thread %d of %d, %s %.2f\n", round, threadIdx.x, blockDim.x, "half is", 0.5f);
}

int main() {
  printf("before\n");
  for (int round = 0; round < 3; round++) hello<<<1, 4>>>(round);
  printf("launched\n");
  cudaDeviceSynchronize();
  printf("after\n");
  hello<<<1, 8>>>(9);
  cudaDeviceReset();
}
