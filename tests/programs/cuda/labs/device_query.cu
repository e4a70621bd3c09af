#include "lab.h"

int main() {
  int count, clock, runtime, least, greatest;
  size_t free_before, free_after, total, stack;
  cudaDeviceProp p;
  CHECK(cudaGetDeviceCount(&count));
  CHECK(cudaGetDeviceProperties(&p, count - 1));
  CHECK(cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, 0));
  CHECK(cudaRuntimeGetVersion(&runtime));
  CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  printf("%d of %.8s, capability %d.%d, %d SMs at %d kHz, CUDA %d\n", count, p.name, p.major, p.minor,
         p.multiProcessorCount, clock, runtime);
  printf("threads: warp %d, block %d (%d %d %d), SM %d in %d blocks; grid %d %d %d\n", p.warpSize,
         p.maxThreadsPerBlock, p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2],
         p.maxThreadsPerMultiProcessor, p.maxBlocksPerMultiProcessor, p.maxGridSize[0], p.maxGridSize[1],
         p.maxGridSize[2]);
  printf("shared %zu, opt-in %zu, SM %zu; constant %zu; registers %d %d\n", p.sharedMemPerBlock,
         p.sharedMemPerBlockOptin, p.sharedMemPerMultiprocessor, p.totalConstMem, p.regsPerBlock,
         p.regsPerMultiprocessor);
  printf("can: %d %d %d %d %d %d; integrated %d; priorities %d to %d; stack %zu\n", p.canMapHostMemory,
         p.managedMemory, p.concurrentManagedAccess, p.concurrentKernels, p.unifiedAddressing,
         p.cooperativeLaunch, p.integrated, least, greatest, stack);
  void *block;
  CHECK(cudaMemGetInfo(&free_before, &total));
  CHECK(cudaMalloc(&block, 8 << 20));
  CHECK(cudaMemGetInfo(&free_after, &total));
  printf("taken %zu MiB, totals agree %d\n", (free_before - free_after) >> 20, total == p.totalGlobalMem);
  CHECK(cudaFree(block));
}
