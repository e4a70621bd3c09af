#include "lab.h"

__global__ void add(int *v, int amount) { v[threadIdx.x] += amount * threadIdx.x; }

int main() {
  int *d, *host, amount = 2;
  cudaMalloc(&d, 16 * sizeof(int)), cudaMallocHost(&host, 16 * sizeof(int));
  cudaGraph_t graph;
  cudaGraphNode_t clear, kernel, back;
  cudaGraphExec_t exec;
  CHECK(cudaGraphCreate(&graph, 0));
  cudaMemsetParams set = {};
  set.dst = d, set.value = 1000, set.elementSize = 4, set.width = 16, set.height = 1;
  CHECK(cudaGraphAddMemsetNode(&clear, graph, NULL, 0, &set));
  void *arguments[] = {&d, &amount};
  cudaKernelNodeParams launch = {};
  launch.func = (void *)add, launch.gridDim = dim3(1), launch.blockDim = dim3(16),
  launch.kernelParams = arguments;
  CHECK(cudaGraphAddKernelNode(&kernel, graph, &clear, 1, &launch));
  CHECK(
      cudaGraphAddMemcpyNode1D(&back, graph, &kernel, 1, host, d, 16 * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaGraphInstantiate(&exec, graph));
  for (int round = 0; round < 2; round++) {
    CHECK(cudaGraphLaunch(exec, 0));
    CHECK(cudaDeviceSynchronize());
    show("host", host, 16);
    amount = -5;
    CHECK(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
  }
  cudaGraphExecDestroy(exec), cudaGraphDestroy(graph), cudaFree(d), cudaFreeHost(host);
}
